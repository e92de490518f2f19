"""Small experiments, and ways to compare what studies leave behind."""

from conftest import BUILD, ROOT

EXAMPLE1 = ROOT / "configs" / "models" / "example1.csv"
THIRD_PARTY = BUILD / "tests" / "plugins" / "third-party"

TABULAR = f"""\
environment: {{plugin: pfsm, model: {EXAMPLE1}, target: X3}}
learner: tabular-q
train: {{steps: 2000, max_episode_steps: 100}}
"""
WITH_THIRD_PARTY = TABULAR + f"plugin_path: [{THIRD_PARTY / 'plugins'}]\n"

REPEATING_FILES = ["config.yaml", "episodes.csv", "evaluations.csv", "policy.csv", "learned.bin"]


def trial_bytes(run, names=REPEATING_FILES):
    return [{name: run.file(name, trial).read_bytes() for name in names} for trial in run.trials]


def written_at(run):
    """When each trial's result was written, by folder."""
    return {t["dir"]: run.file("result.json", t).stat().st_mtime_ns for t in run.trials}
