"""How ./dev finds a package manager. A script that records its arguments stands in for one."""

import shutil
import subprocess

import pytest
from conftest import ROOT

RECORDER = '#!/bin/sh\necho "$0 $*" > "$RECORD"\nexit 42\n'
BASICS = [
    "bash",
    "sh",
    "dirname",
    "mkdir",
    "nproc",
    "cmp",
    "head",
    "uname",
    "sed",
    "curl",
    "chmod",
    "mv",
    "rm",
]


@pytest.fixture
def bare(tmp_path):
    """Runs `./dev build` in a checkout of its own, with no package manager on PATH."""
    (tmp_path / "bin").mkdir()
    for tool in BASICS:
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    for name in ("dev", "environment.yml"):
        shutil.copy(ROOT / name, tmp_path)

    def build(url):
        env = {"PATH": tmp_path / "bin", "RECORD": tmp_path / "record", "QLOOM_MICROMAMBA_URL": url}
        return subprocess.run([tmp_path / "dev", "build"], env=env, capture_output=True, text=True)

    return build


def test_with_no_manager_micromamba_is_fetched_and_used(bare, tmp_path):
    (tmp_path / "release").write_text(RECORDER)
    assert bare((tmp_path / "release").as_uri()).returncode == 42
    assert (tmp_path / "record").read_text().startswith(f"{tmp_path}/.env/micromamba env create")


@pytest.mark.parametrize("manager", ["micromamba", "mamba", "conda"])
def test_a_manager_on_path_is_used_and_nothing_is_fetched(bare, tmp_path, manager):
    (tmp_path / "bin" / manager).write_text(RECORDER)
    (tmp_path / "bin" / manager).chmod(0o755)
    assert bare((tmp_path / "absent").as_uri()).returncode == 42
    assert (tmp_path / "record").read_text().startswith(f"{tmp_path}/bin/{manager} env create")


def test_a_failed_fetch_says_what_to_do(bare, tmp_path):
    failed = bare((tmp_path / "absent").as_uri())
    assert failed.returncode == 1
    assert "QLOOM_MICROMAMBA_URL" in failed.stderr
    assert not (tmp_path / ".env" / "micromamba").exists()
