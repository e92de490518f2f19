"""What the benchmarks share: running qloom and measuring a child process."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build" / "bin" / "qloom"


@dataclass
class Measured:
    """One finished process, with the children that it waited for."""

    output: str
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int

    @property
    def trials(self) -> list[dict[str, Any]]:
        trials: list[dict[str, Any]] = json.loads(self.output)["trials"]
        return trials


def measure(command: Sequence[str | Path], accepted: Sequence[int] = (0,)) -> Measured:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in accepted:
        raise subprocess.CalledProcessError(process.returncode, command, output)
    wall_seconds = time.perf_counter() - started
    return Measured(output, wall_seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def run_qloom(
    experiment: str | Path, *arguments: str, jobs: int = 1, accepted: Sequence[int] = (0,)
) -> Measured:
    """Runs an experiment, given as a Path or as YAML text, in a folder that is then deleted."""
    with tempfile.TemporaryDirectory() as folder:
        file = experiment if isinstance(experiment, Path) else Path(folder, "benchmark.yaml")
        if isinstance(experiment, str):
            file.write_text(experiment, encoding="utf-8")
        options = ["--json", "--jobs", str(jobs), "--out", f"{folder}/study"]
        return measure([PROGRAM, "run", file, *arguments, *options], accepted)
