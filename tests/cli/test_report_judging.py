"""What a report compares with what, in which unit and on which scale."""

import itertools
import json

import pytest
from benchmarks.made_study import EVALUATION_COLUMNS, MadeStudy, done, table
from cli.test_report import HIGH, LOW, evaluated, numbers, report
from conftest import read_table
from pytest import approx
from scipy import stats

MIDDLE = [5.1, 5.2, 5.3, 5.4, 5.5]
STEPS = ('Tmin=? [ F "goal" ]', "expected steps to reach goal", "lower")
ARRIVAL = ('Pmax=? [ F "goal" ]', "probability of reaching goal", "higher")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "made"


def judged(question, *values, **evaluation):
    """A trial that was evaluated at these values, one after another."""
    goal, unit, better = question
    rows = [(100 * (i + 1), i + 1, 0, 1, value, "") for i, value in enumerate(values)]
    return done(
        0,
        {"evaluations.csv": table(EVALUATION_COLUMNS, rows)},
        evaluation={"goal": goal, "value": values[-1], "method": "exact", **evaluation},
        meanings={"evaluation.value": {"unit": unit, "better": better}},
    )


def all_judged(question, values):
    return [judged(question, value) for value in values]


def of_format1(value):
    return {"format": 1, "status": "done", "evaluation": {"mean_return": -value, "value": value}}


def sweep(folder, **settings):
    study = MadeStudy(folder, **settings)
    for name, scores in (("a", MIDDLE), ("b", HIGH), ("c", LOW)):
        study.add("base", scores, {"learner": name})
    return study


@pytest.mark.parametrize(
    ("settings", "base", "verdicts"),
    [
        ({}, "b", ["worse", "", "worse"]),
        ({"better": "lower"}, "c", ["worse", "worse", ""]),
        ({"against": "first"}, "a", ["", "better", "worse"]),
        ({"against": "learner=c"}, "c", ["better", "better", ""]),
        ({"against": "c"}, "c", ["better", "better", ""]),
    ],
)
def test_what_a_sweep_is_compared_with(qloom, folder, settings, base, verdicts):
    rows = report(qloom, sweep(folder, **settings))[1].values()
    assert [row["verdict"] for row in rows] == verdicts
    assert {row["against"] for row in rows if row["verdict"]} == {f"learner={base}"}
    best = [row["learner"] for row in rows if row["best"] == "true"]
    assert best == ([] if "against" in settings else [base])


def test_a_winner_has_the_p_value_of_its_closest_duel(qloom, folder):
    text, rows = report(qloom, sweep(folder))
    welch = stats.ttest_ind(HIGH, MIDDLE, equal_var=False).pvalue
    assert welch > 2 / 252 and float(rows["learner=a"]["adjusted_p_value"]) == approx(welch)
    assert "Best: b, at 8 [" in text and "better than both others (p = 0.018)" in text
    assert "At most 5% that any cell is wrongly called worse" in text


def grid(folder, environments=(None,)):
    """A rate of 2 or 3 adds 100, each step adds 0.1 and each seed 1."""
    study = MadeStudy(folder)
    for size, environment in enumerate(environments):
        for rate, steps in itertools.product(range(4), range(3)):
            cell = {"environment": environment} if environment else {}
            cell |= {"learner.rate": str(rate), "learner.steps": str(steps)}
            scores = [(100 * (rate // 2) + steps / 10 + seed) / 1000**size for seed in LOW]
            study.add("base", [evaluated(0, score) for score in scores], cell)
    return study


def test_a_grid_leads_with_its_best_cell_and_those_that_cannot_be_told_from_it(qloom, folder):
    text, rows = report(qloom, grid(folder))
    verdicts = [row["verdict"] for row in rows.values()]
    assert verdicts[:6] == ["worse"] * 6 and set(verdicts[6:]) == {"", "no clear difference"}
    said = [
        "Best: rate=2, steps=2, at 103.2 [",
        "It is better than 6 of the 11 others. Cannot be told from it: rate=3, steps=2; rate=2,",
        "rate=2, steps=2 0 ▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁███████████████ 103",
        "2 103.0 103.1 *103.2",
        "rate explains 100% of the variance: 3.1 at 0, 3.1 at 1, 103 at 2, 103 at 3.",
        "steps explains 0% of the variance: 53 at 0, 53.1 at 1, 53.2 at 2.",
    ]
    places = [text.index(words) for words in said]
    assert places == sorted(places)


def test_a_failed_cell_leaves_the_rest_of_its_grid(qloom, folder):
    study = MadeStudy(folder)
    for a, b, scores in ((0, 0, [None]), (0, 1, LOW), (1, 0, MIDDLE), (1, 1, HIGH)):
        study.add("base", scores, {"a": str(a), "b": str(b)})
    text, _ = report(qloom, study)
    assert "0 - 3.000 1 5.300 *8.000 a: 3 at 0, 6.65 at 1." in text


def test_each_environment_has_its_best_and_its_rounding_and_the_pool_a_profile(qloom, folder):
    text, _ = report(
        qloom, grid(folder, ("{plugin: prism, model: a/b.prism}", "lake")), "--export", "out"
    )
    assert text.index("Best on all environments:") < text.index("Best on prism b.prism:")
    said = ["prism b.prism: expected return", "steps=2 5 103.2 [", "lake: exp", "steps=2 5 0.103 ["]
    places = [text.index(words) for words in said]
    assert places == sorted(places)
    points = read_table(qloom.cwd / "out/profiles.csv")
    own = [row for row in points if (row["learner.rate"], row["learner.steps"]) == ("0", "0")]
    assert numbers(own[0], "score", "share") == [0, 1]
    assert float(own[-1]["score"]) == approx(4 / 104.2)
    for name in ("ablation", "results"):
        latex = (qloom.cwd / f"out/{name}.tex").read_text()
        assert (
            "environment & learner.rate & learner.steps & " in latex and "lake & 3 & 2 & " in latex
        )


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["seeds=2"], "2 seeds cannot show any difference, whatever the scores. Set seeds to 4"),
        (["seeds=3"], "3 seeds cannot show that the best cell is better than the second"),
        (
            ["seeds=5", "report.against=first"],
            "any difference, whatever the scores. Set seeds to 6",
        ),
        (["seeds=4"], None),
    ],
)
def test_a_dry_run_says_when_the_seeds_can_show_nothing(qloom, arguments, said):
    rates = [rate / 10 for rate in range(1, 9)]
    experiment = {"environment": "taxi-grid", "learner": "tabular-q"}
    experiment["sweep"] = {"learner.learning_rate": rates}
    file = qloom.write("sweep.yaml", json.dumps(experiment))
    out = qloom("run", file, "--dry-run", *arguments).out
    assert said in out if said else "Too few" not in out


def test_resamples_is_accepted_and_said_to_be_ignored(qloom):
    file = qloom.write("old.yaml", "environment: taxi-grid\nlearner: tabular-q\n")
    assert "resamples is ignored" in qloom("run", file, "--dry-run", "report.resamples=9").err


def test_a_named_base_serves_on_every_environment(qloom, folder):
    study = MadeStudy(folder, against="learner=b")
    for environment in "xy":
        for name, scores in (("a", HIGH), ("b", LOW)):
            study.add("base", scores, {"environment": environment, "learner": name})
    assert [row["against"] for row in report(qloom, study)[1].values()][::2] == [
        "environment=x, learner=b",
        "environment=y, learner=b",
        "all environments, learner=b",
    ]


def test_an_ablation_can_be_the_base(qloom, folder):
    study = MadeStudy(folder, against="x").add("base", HIGH).add("x", LOW)
    row = report(qloom, study)[1]["base"]
    assert (row["against"], row["verdict"]) == ("x", "better")


def test_an_unknown_base_is_refused_before_training(qloom):
    experiment = (
        "environment: taxi-grid\nlearner: tabular-q\nsweep: {learner.discount: [0.5, 0.9]}\n"
    )
    run = qloom.run(experiment + "report: {against: learner.discount=0.8}", out="out", status=2)
    assert "experiment.yaml:4" in run.err and "Did you mean 'learner.discount=0." in run.err
    assert not list(qloom.cwd.glob("out/*/seed-0"))


def test_different_units_get_no_verdict(qloom, folder):
    study = MadeStudy(folder)
    for goal, question in (("steps", STEPS), ("arrival", ARRIVAL)):
        for name, scores in (("a", LOW), ("b", HIGH)):
            study.add("base", all_judged(question, scores), {"goal": goal, "learner": name})
    text, rows = report(qloom, study)
    assert [row["verdict"] for row in rows.values()] == ["", "worse", "worse", "different units"]
    assert rows["goal=arrival, learner=a"]["against"] == "goal=arrival, learner=b"
    assert rows["goal=arrival, learner=b"]["difference"] == ""
    assert f"is the {ARRIVAL[1]}, and that of goal=steps, a is the {STEPS[1]}" in text


@pytest.mark.parametrize(
    ("scale", "worst", "expected", "said"),
    [
        ("auto", 10, 7 / 9, "scaled from 0"),
        ("rank", 1000, 7 / 9, "ranked from 0"),
        ("auto", "inf", 7 / 9, "ranked from 0"),
        ("range", 19, (7 / 9 + 16 / 18) / 2, "scaled from 0"),
    ],
)
def test_environments_are_pooled_on_one_scale(qloom, folder, scale, worst, expected, said):
    """x is better on both: by thousandths of a probability, and by whole steps fewer."""
    study = MadeStudy(folder, scale=scale)
    for ablation, high, low in (("base", LOW, [*HIGH[:4], worst]), ("x", HIGH, LOW)):
        arrivals = [judged(ARRIVAL, score / 1000, score / 1000) for score in high]
        study.add(ablation, arrivals, {"environment": "lake"})
        study.add(ablation, [judged(STEPS, score, score) for score in low], {"environment": "maze"})
    text, rows = report(qloom, study)
    pooled = rows["all environments, x"]
    assert numbers(pooled, "mean", "area") == approx([expected] * 2)
    assert (pooled["verdict"], pooled["better"]) == ("better", "higher")
    assert rows["environment=maze, x"]["verdict"] == "better"
    assert f"scores and areas are {said}" in text
    assert f"{STEPS[0]} for maze" in text


def test_a_scale_does_not_blow_up_rounding(qloom, folder):
    study = MadeStudy(folder)
    for environment in "xy":
        study.add("base", [0.3] * 5, {"environment": environment})
        study.add("x", [0.1 + 0.2] * 5, {"environment": environment})
    assert report(qloom, study)[1]["all environments, x"]["verdict"] == "no clear difference"


def test_format1_keeps_its_metric_its_base_and_its_scale(qloom, folder):
    study = MadeStudy(folder)
    for environment in "xy":
        for name, values in (("a", HIGH), ("b", LOW)):
            study.add(
                "base", map(of_format1, values), {"environment": environment, "learner": name}
            )
    text, rows = report(qloom, study)
    assert "at each learner's own discount" in text
    row = rows["all environments, learner=b"]
    found = [row[column] for column in ("metric", "mean", "against", "verdict")]
    assert found == ["evaluation.mean_return", "-3", "all environments, learner=a", "better"]


@pytest.mark.parametrize("metric", ["evaluation.value", "evaluation.mean_return"])
def test_formats_are_not_mixed(qloom, folder, metric):
    study = MadeStudy(folder, metric=metric).add("base", [*map(of_format1, HIGH), 1, 3])
    study.add("old", map(of_format1, HIGH))
    text, rows = report(qloom, study)
    assert numbers(rows["base"], "scored", "mean", f"result.{metric}") == [2, 2, 2]
    assert rows["old"]["verdict"] == "different units"
    assert "5 of the trials that are done are left out" in text


def test_areas_and_thresholds_tell_apart_what_was_infinite_at_first(qloom, folder):
    study = MadeStudy(folder, metric="area", threshold=14)
    study.add("base", [judged(STEPS, "inf", "inf", "inf", 13)] * 4 + [judged(STEPS, "inf", "inf")])
    study.add("x", [judged(STEPS, "inf", 13, 13, 13)] * 4 + [judged(STEPS, 13, 13)])
    text, rows = report(qloom, study, "--export", "out")
    assert numbers(rows["base"], "median", "steps_to_threshold") == approx([4 * 14 - 1, 400])
    assert numbers(rows["x"], "median", "steps_to_threshold") == approx([4 / 3 * 14 - 1, 200])
    assert rows["x"]["verdict"] == "better" and "harmonic mean" in text
    points = read_table(qloom.cwd / "out/curves.csv")
    first = next(p for p in points if (p["curve"], p["variant"]) == ("evaluation.value", "x"))
    assert numbers(first, "infinite", "finite_mean") == [0.8, 13]


def test_the_report_leads_with_the_goal_and_gives_sampled_figures_their_intervals(qloom, folder):
    trials = [judged(ARRIVAL, v, optimal_value=0.8, gap=1 - v / 0.8) for v in (0.6, 0.7, 0.8)]
    text, rows = report(qloom, MadeStudy(folder).add("base", trials))
    low, high = numbers(rows["base"], "mean_low", "mean_high")
    assert text.startswith(
        f"made: 3 trials, all done goal {ARRIVAL[0]} evaluation Probability of reaching goal: 0.7 "
        f"[{low:.4g}, {high:.4g}] on average over 3 seeds; the optimum is 0.8 (gap 12.5% [0"
    )
    assert "Each trial's value is proved." in text


def test_one_simulated_trial_has_its_own_interval(qloom, folder):
    trial = judged(ARRIVAL, 0.5, method="simulation", value_low=0.4, value_high=0.6)
    text, rows = report(qloom, MadeStudy(folder).add("base", [trial]).add("x", [trial]))
    assert numbers(rows["x"], "mean_low", "mean_high") == [0.4, 0.6] and "is sampled" in text


@pytest.mark.parametrize(
    ("changes", "names"),
    [
        ({"learner": "dqn"}, ["x"]),
        ({"learner.learning_rate": 0.3}, ["x"]),
        (
            {"learner.discount": 0.5},
            ["learner.learning_rate=0.1, x", "learner.learning_rate=0.2, x"],
        ),
    ],
)
def test_a_row_shows_only_settings_that_its_trials_had(qloom, changes, names):
    experiment = {
        "environment": {"plugin": "taxi-grid", "size": 3},
        "learner": "tabular-q",
        "train": {"steps": 20},
        "evaluate": {"episodes": 1},
        "sweep": {"learner.learning_rate": [0.1, 0.2]},
        "ablate": {"x": changes},
    }
    qloom.run(json.dumps(experiment), out="out")
    rows = [row for row in read_table(qloom.cwd / "out/summary.csv") if row["ablation"] == "x"]
    assert [row["variant"] for row in rows] == names
    assert all(row["against"].endswith(", base") for row in rows)


def test_a_study_says_where_cut_episodes_hide_the_value(qloom, folder):
    whole = judged(STEPS, 8, method="simulation", value_low=7, value_high=9)
    cut = judged(STEPS, 200, method="simulation", value_low=200, value_high="inf")
    study = MadeStudy(folder).add("base", [whole] * 2)
    assert "were cut" not in report(qloom, study)[0]
    assert "In 3 trials, episodes were cut" in report(qloom, study.add("x", [cut] * 3))[0]
