import random
import signal
import subprocess
import time

import pytest
from conftest import PROGRAM, read_table
from support.studies import TABULAR, trial_bytes

GRID = "environment={plugin: taxi-grid, size: 8, slip: 0.1}"
DQN = "learner={plugin: dqn, batch_size: 32, replay: {capacity: 300}, network: %s}"
METHODS = {
    "tabular-q": ["train.steps=6e6"],
    "fused-mlp": [DQN % "fused-mlp", "train.steps=3e4"],
    "torch": [DQN % "torch", "train.steps=1500"],
    "preference-mip": [GRID, "exploration=preference-mip", "train.steps=3e6"],
}


def start(qloom, *changes):
    command = [PROGRAM, "run", "experiment.yaml", *changes, "--out", "stopped"]
    return subprocess.Popen(command, cwd=qloom.cwd, stdout=subprocess.DEVNULL)


def checkpoint_times(qloom):
    try:
        return {file.stat().st_mtime_ns for file in qloom.cwd.glob("stopped/*/*/checkpoint.bin")}
    except FileNotFoundError:
        return set()


def wait_for_checkpoint(qloom, process, known=frozenset()):
    while process.poll() is None and checkpoint_times(qloom) <= known:
        time.sleep(0.001)


def steps_done(qloom):
    tables = [read_table(file) for file in qloom.cwd.glob("stopped/*/*/episodes.csv")]
    return sum(int(table[-1]["step"]) for table in tables if table)


@pytest.mark.parametrize("method", METHODS)
def test_a_study_killed_at_20_random_moments_ends_with_the_same_bytes(qloom, method):
    changes = [*METHODS[method], "seeds=2", "evaluate={every: 100000, episodes: 5}"]
    straight = qloom.run(TABULAR, *changes)
    interval = straight.trials[0]["train_cpu_seconds"] / 100
    moments = random.Random(0)
    progress = []
    for _ in range(20):
        known = checkpoint_times(qloom)
        process = start(qloom, *changes, f"trial.checkpoint_every={interval}", "--jobs", "1")
        wait_for_checkpoint(qloom, process, known)
        time.sleep(moments.uniform(0, 3 * interval))
        process.kill()
        process.wait()
        progress.append(steps_done(qloom))
    # Each run went on from the last one's checkpoint, and not from the start.
    assert progress == sorted(progress)
    assert len(set(progress)) >= 5
    assert trial_bytes(qloom.run(TABULAR, *changes, out="stopped")) == trial_bytes(straight)
    assert list(qloom.cwd.glob("stopped/*/*/checkpoint*")) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_checkpoint_and_status_130(qloom, number):
    qloom.write("experiment.yaml", TABULAR)
    process = start(qloom, "train.steps=1e15")
    while not list(qloom.cwd.glob("stopped/*/*/config.yaml")):
        time.sleep(0.01)
    time.sleep(0.5)
    process.send_signal(number)
    assert process.wait() == 130
    assert checkpoint_times(qloom)
    assert steps_done(qloom) > 0
    assert qloom("status", "stopped", "--json").trial["status"] == "pending"


@pytest.mark.parametrize("damaged", ["checkpoint.bin", "checkpoint*.bin"])
def test_a_truncated_checkpoint_is_noticed_and_changes_no_result(qloom, damaged):
    straight = qloom.run(TABULAR, "train.steps=1e7")
    process = start(qloom, "train.steps=1e7", "trial.checkpoint_every=0.01")
    wait_for_checkpoint(qloom, process)
    process.terminate()
    assert process.wait() == 130
    for file in qloom.cwd.glob(f"stopped/*/*/{damaged}"):
        file.write_bytes(file.read_bytes()[:-100])
    resumed = qloom.run(TABULAR, "train.steps=1e7", out="stopped")
    assert "is damaged" in resumed.err
    assert trial_bytes(resumed) == trial_bytes(straight)
