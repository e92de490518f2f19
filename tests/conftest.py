import csv
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("QLOOM_BUILD_DIR", ROOT / "build"))
PROGRAM = BUILD / "bin" / "qloom"


def read_table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@dataclass
class Run:
    status: int
    out: str
    err: str
    cwd: Path

    @property
    def trials(self):
        return json.loads(self.out)["trials"]

    @property
    def trial(self):
        (only,) = self.trials
        return only

    def file(self, name, trial=None):
        return self.cwd / (trial or self.trial)["dir"] / name

    def table(self, name, trial=None):
        return read_table(self.file(name, trial))


class Qloom:
    """Runs the built program in a scratch folder."""

    def __init__(self, cwd):
        self.cwd = cwd
        self.env = dict(os.environ)
        self.studies = 0
        self.program = PROGRAM

    def __call__(self, *arguments, status=0):
        """Fails the test unless the exit status is `status`; None accepts any."""
        done = subprocess.run(
            [self.program, *map(str, arguments)],
            cwd=self.cwd,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=280,
            check=False,
        )
        assert status in (None, done.returncode), done.stderr + done.stdout
        return Run(done.returncode, done.stdout, done.stderr, self.cwd)

    def write(self, name, text):
        path = self.cwd / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="")
        return path

    def run(self, experiment, *arguments, status=0, out=None):
        """`qloom run --json` on a Path or on YAML text, by default into a new folder."""
        if isinstance(experiment, str):
            experiment = self.write("experiment.yaml", experiment)
        self.studies += 1
        folder = out or f"study-{self.studies}"
        return self("run", experiment, "--json", "--out", folder, *arguments, status=status)


@pytest.fixture
def qloom(tmp_path):
    return Qloom(tmp_path)


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    tools = (BUILD / "lib" / "qloom" / "env").resolve()
    command = [tools / "bin" / "cmake", "--install", BUILD, "--prefix", folder]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    # `./dev install` makes a second environment here; the tests borrow the first.
    (folder / "lib" / "qloom" / "env").symlink_to(tools)
    return folder


@pytest.fixture
def installed(qloom, prefix):
    qloom.program = prefix / "bin" / "qloom"
    # Paths are made relative, so that the cache serves other scratch folders too.
    ccache = prefix / "lib" / "qloom" / "env" / "bin" / "ccache"
    qloom.env["CMAKE_CXX_COMPILER_LAUNCHER"] = f"{ccache};base_dir={prefix.parent}"
    return qloom


def beside_checkout(name):
    """Sample files that lie beside the checkout and never in it. Skips the test without them."""
    folder = ROOT.parent / "shared" / name
    if not folder.is_dir():
        pytest.skip(f"the sample files of {name} are absent")
    return folder


@pytest.fixture
def outside_data():
    return beside_checkout("data/outside")
