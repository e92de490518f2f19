"""Studies on a real Slurm, compared with the same studies run locally."""

import json
import os
import re
import shutil
import signal
import tempfile
import time
from pathlib import Path

import pytest
from conftest import BUILD, PROGRAM
from support.cluster import CORES, MAX_ARRAY_SIZE, Cluster, Unavailable, wait_until
from support.slurm_study import EXPERIMENT, PACED, SLURM, Study

pytestmark = pytest.mark.unsanitized(reason="waits minutes for a real Slurm, and races its clock")

TIMES_OUT_ONCE = """
if [ {condition} ] && mkdir {name}-timed-out 2>/dev/null; then
  echo "slurm_load_jobs error: Socket timed out on send/recv operation" >&2; exit 1
fi"""


@pytest.fixture(scope="module")
def cluster():
    # Not pytest's folder: munge wants its socket where all can reach it.
    with tempfile.TemporaryDirectory(prefix="qloom-slurm-") as folder:
        started = Cluster(Path(folder))
        try:
            started.start()
            yield started
        except Unavailable as reason:
            pytest.skip(str(reason))
        finally:
            started.stop()


@pytest.fixture(scope="module")
def timed(cluster, tmp_path_factory):
    """Slurm looks at time limits every 30 s, so this study waits while the other tests run."""
    study = Study(tmp_path_factory.mktemp("timed"), cluster)
    study.hold()
    study.detach("seed=0", "slurm.time=0:01:00")
    return study


@pytest.fixture
def study(tmp_path, cluster, timed):
    return Study(tmp_path, cluster)


def test_short_trials_share_tasks_and_give_the_local_bytes(study, cluster):
    sweep = ("seeds=20", "sweep={learner.discount: [0.9, 0.99]}")
    settings = "slurm={partition: main, time: '1:00:00', mem: 1G, cpus: 2, options: --comment=a b}"
    run = study.run(*SLURM, *sweep, settings)
    assert [trial["status"] for trial in run.trials] == ["done"] * 40
    assert study.starts() == sorted([*range(20)] * 2)
    assert f"Tasks: at most {MAX_ARRAY_SIZE}." in run.err
    study.note_job(run.err)
    asked = cluster("squeue", "-h", "-t", "all", "-j", f"{study.job}_0", "-o", "%P|%l|%m|%c|%k")
    assert asked.strip() == "main|1:00:00|1G|2|a b"

    assert "Submitted" not in study.run(*SLURM, *sweep).err
    study.assert_same_as_local(*sweep)


def test_tasks_that_would_find_nothing_never_start(study):
    study.run(*SLURM, "seeds=24", f"slurm.cpus={CORES // 2 + 1}")
    assert len(list(study.folder.glob("slurm/*/*.log"))) == 1
    assert study.starts() == [*range(24)]


def test_names_stay_text_in_the_job(tmp_path, cluster):
    names = ["$(touch made)", "`touch made`;'\"", "</script>", "=1+1"]
    ablations = {name: {"learner.discount": 0.5 + i / 10} for i, name in enumerate(names)}
    experiment = EXPERIMENT + f"ablate: {json.dumps(ablations)}\n"
    study = Study(tmp_path, cluster, experiment, out="$(touch made) 'a' %j \"b\"")
    run = study.run(*SLURM, "seed=0", "slurm.options=[--comment=$(touch made)]")
    assert [trial["variant"] for trial in run.trials] == ["base", *names]
    assert "done" in study.logs()
    assert not list(tmp_path.rglob("made"))
    study.assert_same_as_local("seed=0")


def test_a_requeued_task_continues_and_the_last_writes_the_report(study, cluster):
    study.hold()
    study.detach()
    study.await_starts(2)
    status = study.qloom("status", study.out)
    assert f"Slurm job {study.job} has tasks running: 2" in status.out

    cluster("scontrol", "requeue", f"{study.job}_0")
    study.restart_soon()
    assert len(list(study.folder.glob("*/*/checkpoint.bin"))) == 1
    study.release()
    study.await_end()
    assert len(study.starts()) == 3
    study.assert_same_as_local()


def test_a_task_requeues_itself_although_the_controller_times_out(study, cluster):
    study.stand_in("squeue", TIMES_OUT_ONCE.format(name="squeue", condition='"$SLURM_JOB_ID"'))
    study.stand_in("scontrol", TIMES_OUT_ONCE.format(name="requeue", condition="$1 = requeue"))
    study.hold()
    study.detach("seed=0")
    study.await_starts(1)
    cluster("scancel", "--batch", "--signal=USR1", f"{study.job}_0")
    wait_until(lambda: "PENDING" in study.states())
    assert study.logs().count("Trying again") == 2
    cluster("scancel", study.job)


def test_a_task_requeues_itself_while_slurm_still_signals_it(study, cluster):
    """The real state lasts for milliseconds after the warning of a time limit."""
    relabel = '$real "$@" | sed s/RUNNING/SIGNALING/'
    study.stand_in("squeue", f'if [ "$SLURM_JOB_ID" ]; then {relabel}; exit; fi')
    study.hold()
    study.detach("seed=0")
    study.await_starts(1)
    cluster("scancel", "--batch", "--signal=USR1", f"{study.job}_0")
    wait_until(lambda: study.states() in ([], ["PENDING"]))
    assert study.states() == ["PENDING"]
    cluster("scancel", study.job)


def test_the_controller_is_seldom_asked_and_only_for_our_jobs(study):
    study.stand_in("squeue", '[ "$SLURM_JOB_ID" ] || echo "$@" >> asked')
    study.hold()
    waiting = study.start(*SLURM, "seed=0")
    study.await_starts(1)
    time.sleep(2)
    asked = (study.cwd / "asked").read_text().splitlines()
    assert 1 <= len(asked) <= 2
    assert all(f"--user={os.getuid()}" in call for call in asked)
    study.release()
    waiting.communicate(timeout=60)
    assert waiting.returncode == 0


@pytest.mark.parametrize("limit", ["AssocMaxSubmitJobLimit", "QOSMaxSubmitJobPerUserLimit"])
def test_a_limit_on_submitted_jobs_names_the_setting(study, limit):
    study.stand_in("sbatch", f"echo 'sbatch: error: {limit}' >&2; exit 1")
    assert "Lower slurm.tasks" in study.run(*SLURM, status=2).err


def test_cancelled_tasks_stay_cancelled_and_a_rerun_continues(study, cluster):
    study.hold()
    waiting = study.start(*SLURM)
    study.note_job(waiting.stderr.readline())
    study.await_starts(2)
    cluster("scancel", study.job)
    out, err = waiting.communicate(timeout=60)
    assert waiting.returncode == 130
    assert "CANCELLED" in err
    assert [trial["status"] for trial in json.loads(out)["trials"]] == ["pending"] * 2
    assert len(list(study.folder.glob("*/*/checkpoint.bin"))) == 2

    study.release()
    study.run(*SLURM)
    assert study.starts() == [0, 0, 1, 1]
    study.assert_same_as_local()


def test_a_task_that_dies_costs_only_its_own_trial(study, cluster):
    study.hold()
    study.detach("seeds=4", "slurm.tasks=2")
    study.await_starts(2)
    cluster("scancel", "--batch", "--signal=HUP", f"{study.job}_0")
    wait_until(lambda: len(study.states()) == 1)
    study.release()
    study.await_end()
    assert (study.folder / "report.html").exists()
    status = study.qloom("status", study.out).out
    assert "3 done, 1 pending" in status
    assert "task-0.log" in status
    study.run("seeds=4")
    study.assert_same_as_local("seeds=4")


def test_other_runs_on_a_busy_folder_run_nothing_twice(study):
    study.hold()
    first = study.start(*SLURM)
    study.note_job(first.stderr.readline())
    first.send_signal(signal.SIGINT)
    assert f"scancel {study.job}" in first.communicate(timeout=60)[1]
    assert first.returncode == 130

    # A filter of the user's own must not hide the tasks.
    study.qloom.env["SQUEUE_PARTITION"] = "spare"
    assert "already submitted" in study.run(*SLURM, "--detach").err
    assert "another version" in study.run(*SLURM, "--detach", "seeds=3", status=2).err
    follower = study.start(*SLURM)
    assert "already submitted" in follower.stderr.readline()
    local = study.start("seeds=3")
    assert "Waiting for it to end" in local.stderr.readline()
    study.await_starts(2)
    study.release()
    for process in (local, follower):
        assert "Submitted" not in process.communicate(timeout=60)[1]
        assert process.returncode == 0
    assert study.starts() == [0, 1, 2]


def test_a_run_killed_as_it_submits_leaves_no_unknown_job(study):
    study.hold()
    killed = study.start(*SLURM)
    while not list(study.folder.glob("slurm/*/job.sh")):
        assert killed.poll() is None
    time.sleep(0.005)
    killed.kill()
    killed.communicate()
    study.run(*SLURM, "--detach")
    study.await_starts(2)
    study.release()
    study.run(*SLURM)
    assert study.starts() == [0, 1]


def test_a_folder_whose_tasks_cannot_be_seen_is_left_alone(study, cluster):
    study.detach("slurm.options=--hold")
    study.qloom.env["PATH"] = str(study.cwd)
    record = re.search(r"delete (.*)\.$", study.run(status=2).err.strip())[1]
    assert study.starts() == []

    (study.cwd / record).unlink()
    study.hold()
    cluster("scontrol", "release", study.job)
    study.await_end()
    assert study.starts() == []


def test_a_rebuilt_program_or_plugin_never_enters_a_study(study, cluster):
    program = study.cwd / "bin" / "qloom"
    program.parent.mkdir()
    shutil.copy(PROGRAM, program)
    (study.cwd / "lib").symlink_to(BUILD / "lib")
    plugins = shutil.copytree(PACED, study.cwd / "plugins")
    study.qloom.env["QLOOM_PLUGIN_PATH"] = str(plugins)

    for file, status, reason in [
        (program, 130, "program was rebuilt"),
        (plugins / "paced.so", 1, "the plugin of 'exploration' changed"),
    ]:
        waiting = study.start(*SLURM, "slurm.options=--hold", program=program)
        while "Submitted" not in (line := waiting.stderr.readline()):
            assert line
        study.note_job(line)
        rebuilt = shutil.copy(file, study.cwd / "rebuilt")
        with open(rebuilt, "ab") as appended:
            appended.write(b"\0")
        rebuilt.replace(file)
        cluster("scontrol", "release", study.job)
        assert reason in waiting.communicate(timeout=60)[1]
        assert waiting.returncode == status
    assert study.starts() == []


def test_no_progress_twice_fails_and_a_rerun_retries(study, cluster):
    study.hold("stuck")
    study.detach("seed=0")
    for runs in (1, 2):
        wait_until(lambda runs=runs: study.logs().count(": started") == runs)
        cluster("scancel", "--batch", "--signal=USR1", f"{study.job}_0")
        if runs == 1:
            study.restart_soon()
    study.await_end()
    failed = study.qloom("status", study.out, "--json").trial
    assert failed["status"] == "failed"
    assert "no progress" in failed["reason"]

    study.detach("seed=0", "slurm.options=--hold")
    assert study.qloom("status", study.out, "--json").trial["status"] == "pending"
    cluster("scancel", study.job)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*SLURM, "slurm.partition=absent"), "nvalid partition"),
        ((*SLURM, "slurm.options=[--qos short]"), "one long option"),
        ((*SLURM, "slurm.options=[--array=1-9]"), "Use slurm.tasks"),
        ((*SLURM, "slurm.options=[--arr=1-9]"), "Use slurm.tasks"),
        ((*SLURM, "slurm.options=[--cluster=other]"), "SLURM_CLUSTERS"),
        ((*SLURM, "slurm.partiton=main"), "Did you mean 'partition'"),
        ((*SLURM, "--out", "a\\b"), "backslash"),
        (("--launcher", "slrum"), "Did you mean 'slurm'"),
        (("--detach",), "needs --launcher slurm"),
    ],
)
def test_a_wrong_request_is_refused_and_blocks_nothing(study, arguments, message):
    assert message in study.run(*arguments, status=2).err
    assert not list(study.folder.glob("slurm/*"))


def test_a_task_out_of_time_requeues_itself(timed):
    wait_until(lambda: "This task continues" in timed.logs())
    assert list(timed.folder.glob("*/*/checkpoint.bin"))
    timed.release()
    timed.await_end()
    assert len(timed.starts()) >= 2
    timed.assert_same_as_local("seed=0")


def test_a_preempted_task_requeues_itself(study, cluster):
    cluster.cancel_all()
    study.hold()
    study.detach("seed=0", "slurm.partition=spare")
    study.await_starts(1)
    cluster("sbatch", f"--cpus-per-task={CORES}", "--output=/dev/null", "--wrap=true")
    study.restart_soon()
    study.release()
    study.await_end()
    assert study.starts() == [0, 0]
    study.assert_same_as_local("seed=0")


TUNE = "tune={settings: 2, space: {learner.discount: [0.5, 0.99]}}"


def test_a_search_submits_each_round(study):
    assert study.run(*SLURM, TUNE).err.count("Submitted Slurm job") == 4
    study.assert_same_as_local(TUNE)


def test_a_detached_search_goes_on_by_itself(study):
    in_batches = "tune={settings: 11, space: {learner.discount: {uniform: [0.5, 1]}}}"
    study.detach(in_batches)
    wait_until(lambda: (study.folder / "report.html").exists())
    study.assert_same_as_local(in_batches)
