"""A study that a test can submit to a cluster, hold up, watch and compare with a local run."""

import json
import re
import shutil
import subprocess
import time
from pathlib import Path

from conftest import BUILD, PROGRAM, Qloom
from support.cluster import wait_until
from support.studies import files_with_local_paths

PACED = BUILD / "tests" / "plugins" / "paced"
EXPERIMENT = """
environment: {plugin: deep-sea, size: 4, deterministic: false}
learner: tabular-q
exploration: paced
train: {steps: 4000}
evaluate: {episodes: 5, every: 1000}
seeds: 2
"""
SLURM = ("--launcher", "slurm")
TIMES = ("train_seconds", "train_cpu_seconds")


def contents(folder):
    """All that a study stores, but for times and for Slurm's own files."""
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.name == "result.json":
            found[name] = {k: v for k, v in json.loads(path.read_text()).items() if k not in TIMES}
        elif path.is_file() and "slurm" not in name.parts:
            found[name] = path.read_bytes()
    return found


class Study:
    """An experiment whose trials the `paced` plugin holds up while `slow` or `stuck` exists."""

    def __init__(self, cwd, cluster, experiment=EXPERIMENT, out="out"):
        self.cluster = cluster
        self.qloom = Qloom(cwd)
        self.qloom.env = cluster.env | {"QLOOM_PLUGIN_PATH": str(PACED)}
        self.file = self.qloom.write("experiment.yaml", experiment)
        self.cwd, self.out, self.folder = cwd, out, cwd / out
        self.job = None

    def run(self, *arguments, status=0):
        return self.qloom.run(self.file, *arguments, status=status, out=self.out)

    def start(self, *arguments, program=PROGRAM):
        return subprocess.Popen(
            [program, "run", self.file, "--json", "--out", self.out, *arguments],
            cwd=self.cwd,
            env=self.qloom.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def note_job(self, message):
        self.job = re.search(r"Submitted Slurm job (\d+)", message)[1]

    def detach(self, *arguments):
        self.note_job(self.run(*SLURM, "--detach", *arguments).err)

    def hold(self, how="slow"):
        (self.cwd / how).touch()

    def release(self):
        (self.cwd / "slow").unlink()

    def starts(self):
        started = self.cwd / "started"
        return sorted(map(int, started.read_text().split())) if started.exists() else []

    def await_starts(self, count):
        wait_until(lambda: len(self.starts()) >= count)

    def states(self):
        return self.cluster.tasks("-j", self.job, field="%T")

    def await_end(self):
        wait_until(lambda: not self.states())

    def stand_in(self, command, script):
        """Runs the script before each call of Slurm's `$real` command, here and in the tasks."""
        real = shutil.which(command, path=self.cluster.env["PATH"])
        text = f'#!/bin/sh\nreal={real}\n{script}\nexec $real "$@"\n'
        self.qloom.write(f"bin/{command}", text).chmod(0o755)
        self.qloom.env["PATH"] = f"{self.cwd / 'bin'}:{self.cluster.env['PATH']}"

    def logs(self):
        return "".join(log.read_text() for log in self.folder.glob("slurm/*/*.log"))

    def restart_soon(self):
        """Spares the pause that Slurm puts before a requeued task."""
        wait_until(lambda: "PENDING" in self.states())
        time.sleep(1.1)
        self.cluster("scontrol", "update", f"JobId={self.job}_0", "StartTime=now", check=False)

    def assert_same_as_local(self, *arguments):
        local = Study(self.cwd / "local", self.cluster, self.file.read_text(), self.out)
        local.run(*arguments, "--jobs", "1")
        assert Path("report.html") in contents(self.folder)
        assert contents(self.folder) == contents(local.folder)
        assert files_with_local_paths(self.folder) == []
