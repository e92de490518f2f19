"""What the program says about itself and its shipped experiments."""

from conftest import ROOT


def test_each_shipped_experiment_has_a_summary_of_one_line(qloom):
    summaries = [line for line in qloom("experiments").out.splitlines() if line.startswith(" ")]
    assert len(summaries) == len(list(ROOT.glob("experiments/**/*.yaml")))
    for summary in summaries:
        assert summary.endswith((".", "?")) and len(summary) <= 100, summary


def test_no_two_shipped_experiments_share_a_default_folder():
    stems = [file.stem for file in ROOT.glob("experiments/**/*.yaml")]
    assert len(set(stems)) == len(stems)


def test_an_experiment_named_without_its_folder_is_suggested(qloom):
    assert "Did you mean 'stabilization/example1'?" in qloom("run", "example1", status=2).err
    assert "`qloom experiments` lists" in qloom("run", "absent.yaml", status=2).err


def test_help_can_be_asked_for_either_way(qloom):
    assert qloom("help", "plugin", "new").out == qloom("plugin", "new", "--help").out
    assert qloom("plugin", "--help").out == qloom("--help").out
