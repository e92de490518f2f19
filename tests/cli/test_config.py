import resource
import subprocess

import pytest
import yaml
from conftest import PROGRAM
from support.studies import EXAMPLE1, TABULAR, trial_bytes


def configs(run):
    return {
        t["variant"]: yaml.safe_load(run.file("config.yaml", t).read_text()) for t in run.trials
    }


def variants(qloom, text, *arguments):
    return [trial["variant"] for trial in qloom.run(text, "--dry-run", *arguments).trials]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("evalute: {episodes: 3}", "unknown key 'evalute'. Did you mean 'evaluate'?"),
        ("evaluate: {episode: 3}", "Did you mean 'episodes'?"),
        ("exploration: epsilon-gredy", "Did you mean 'epsilon-greedy'?"),
        ("exploration: dqn", "'dqn' is of the kind 'learner'"),
        ("exploration: {epsilon: 1.5}", "must be at least 0 and at most 1, not 1.5"),
        ("exploration: {epsilon: {form: 1}}", "Did you mean 'from'?"),
        ("evaluate: {episodes: 1.5}", "must be a whole number"),
        ("analyses: {closed-lop: {}}", "Did you mean 'closed-loop'?"),
        ("analyses: {closed-loop: {require: almost-shure}}", "Did you mean 'almost-sure'?"),
        ("learner: dqn", "given twice, here and at"),
        ("seeds: [1, 1]", "listed twice"),
        ("steps: 100", "Did you mean 'train.steps'?"),
        ('environment.initial: !"X1"', "in single quotes"),
        ("environment.initial: ! X1", "in single quotes"),
        ("environment.initial: !X1", "in single quotes"),
        ("environment.initial: ![X1]", "in single quotes"),
        ("environment.initial: !{X1: 1}", "in single quotes"),
        ("sweep: {learner.discont: [0.9]}", "Did you mean 'discount'?"),
        ("sweep: {seeds: [1, 2]}", "unknown key 'seeds'"),
        ("ablate: {x: {environment.target: X33}}", "unknown state or label 'X33'"),
        ("include: [absent.yaml]", "there is no file"),
        ("trial: {time_limit: 0}", "must be above 0"),
        ("report: {metric: evaluation.mean_retrun}", "Did you mean 'evaluation.mean_return'?"),
        ("report: {metric: analyses.closed-loop.gap}", "no trial will have"),
        ("report: {metric: steps_to_threshold}", "needs a value for report.threshold"),
        ("report: {curve: trainig.return}", "Did you mean 'training.return'?"),
    ],
)
def test_bad_input_names_file_line_and_remedy_before_anything_runs(qloom, line, expected):
    run = qloom.run(TABULAR + line + "\n", status=2)
    assert "experiment.yaml:4: " in run.err
    assert expected in run.err
    assert list(qloom.cwd.glob("study-*")) == []


def test_an_error_in_a_block_names_the_line_of_its_own_key(qloom):
    text = TABULAR + "exploration:\n  epsilon: 0.1\n  plugin: gredy\n"
    assert "experiment.yaml:6: unknown exploration" in qloom.run(text, status=2).err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a:\n\tb: 1\n", "not tabs"),
        ("a:\n  b:\u00a01\n  c: 2\n", "no-break spaces"),
        ("a: 1\rb: 2\r", "CR alone"),
    ],
)
def test_invisible_faults_in_yaml_are_named(qloom, text, cause):
    assert cause in qloom.run(text, status=2).err


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("include: PATH", "there is no file"),
        ("include: PATH/a.yaml", "cannot be followed"),
        ("plugin_path: PATH", "there is no folder"),
        ("environment.model: PATH/a.csv", "cannot be followed"),
        (
            "ablate.a.environment: {plugin: boolean-network, model: a.bn, initial: PATH}",
            "neither a bit string nor a file",
        ),
    ],
)
@pytest.mark.parametrize("path", ["a" * 300, "loop"], ids=["too long", "a loop of links"])
def test_a_path_that_the_system_refuses_is_bad_input(qloom, line, expected, path):
    (qloom.cwd / "loop").symlink_to("loop")
    qloom.write("a.bn", "x, u\n")
    run = qloom.run(TABULAR + line.replace("PATH", path) + "\n", status=2)
    assert "experiment.yaml:4: " in run.err
    assert expected in run.err


def test_a_bad_override_names_itself(qloom):
    assert "command line (train.step=5)" in qloom.run(TABULAR, "train.step=5", status=2).err
    assert "KEY=VALUE" in qloom.run(TABULAR, "train.steps", status=2).err
    assert "Did you mean '--jobs'?" in qloom.run(TABULAR, "--job", "2", status=2).err


def test_includes_merge_in_order_and_paths_start_from_their_own_file(qloom):
    qloom.write("parts/model.csv", EXAMPLE1.read_text())
    qloom.write(
        "parts/first.yaml",
        "environment: {plugin: pfsm, model: model.csv, target: X3, initial: {X1: 0.5, X2: 0.5}}\n"
        "learner: {plugin: tabular-q, discount: 0.5, initial_value: 1}\ntrain: {episodes: 7}\n",
    )
    qloom.write("parts/second.yaml", "learner: {discount: 0.6}\nexploration: {epsilon: 0.3}\n")
    run = qloom.run(
        "include: [parts/first.yaml, parts/second.yaml]\nlearner: {initial_value: 1e-3}\n"
        "environment: {initial: {X4: 1}}\nseed: 010\n",
        "train.steps=1e2",
        "exploration.epsilon.to=0",
    )
    config = configs(run)["base"]
    stored_model = run.file(config["environment"]["model"])
    assert stored_model.read_bytes() == (qloom.cwd / "parts" / "model.csv").read_bytes()
    assert config["environment"]["initial"] == {"X4": 1}
    assert (config["learner"]["discount"], config["learner"]["initial_value"]) == (0.6, 0.001)
    assert config["exploration"]["epsilon"] == {"from": 0.3, "to": 0, "over": 1}
    assert (run.trial["steps"], run.trial["seed"]) == (100, 10)


def test_another_plugin_starts_from_its_defaults_and_the_same_one_keeps_its_settings(qloom):
    text = TABULAR.replace("tabular-q", "{plugin: dqn, discount: 0.5, batch_size: 4}")
    text += "ablate:\n  same: {learner: dqn, train.steps: 9}\n  other: {learner: tabular-q}\n"
    text += "  both: {learner.discount: 0.7, learner: tabular-q}\n"
    found = configs(qloom.run(text, "train.steps=10"))
    discounts = {name: config["learner"].get("discount") for name, config in found.items()}
    assert discounts == {"base": 0.5, "same": 0.5, "other": None, "both": 0.7}


def test_a_change_in_one_cell_reaches_no_other_even_through_an_anchor(qloom):
    text = TABULAR + (
        "sweep:\n"
        "  - {learner: [&q {plugin: tabular-q, discount: 0.9}], learner.initial_value: [1]}\n"
        "  - {learner: [*q, {<<: *q, discount: 0.8}]}\n"
    )
    learners = [config["learner"] for config in configs(qloom.run(text)).values()]
    assert [(q["discount"], q.get("initial_value")) for q in learners] == [
        (0.9, 1),
        (0.9, None),
        (0.8, None),
    ]


def test_ablations_apply_within_each_cell_and_an_override_pins_a_swept_key(qloom):
    text = TABULAR + "sweep: {learner.discount: [0.9, 0.8]}\nablate: {short: {train.steps: 5}}\n"
    assert variants(qloom, text) == [
        f"learner.discount={discount}, {name}"
        for discount in (0.9, 0.8)
        for name in ("base", "short")
    ]
    assert variants(qloom, text, "learner.discount=0.5") == ["base", "short"]
    assert variants(qloom, text, "sweep={}", "ablate=null") == ["base"]
    assert list(qloom.cwd.glob("study-*")) == []


def test_an_analysis_can_be_renamed_or_removed(qloom):
    text = TABULAR + "analyses: {stabilizability: , best: {plugin: optimal-control}}\n"
    assert list(qloom.run(text).trial["analyses"]) == ["stabilizability", "best"]
    assert list(qloom.run(text, "analyses.stabilizability=false").trial["analyses"]) == ["best"]


@pytest.mark.parametrize(
    ("metric", "removal"),
    [("analyses.optimal-control.value", "analyses=[stabilizability]"), ("area", "learner=null")],
)
def test_removing_what_the_metric_names_falls_back_to_the_default(qloom, metric, removal):
    text = TABULAR + f"analyses: [optimal-control]\nreport: {{metric: {metric}}}\n"
    assert qloom.run(text).err == ""
    assert "has its default" in qloom.run(text, removal).err
    assert "report.metric" in qloom.run(text, removal, f"report.metric={metric}", status=2).err


def test_the_resolved_config_repeats_its_trial(qloom):
    first = qloom.run(TABULAR, "seeds=[4]", "learner.learning_rate=1e-1")
    assert trial_bytes(qloom.run(first.file("config.yaml"))) == trial_bytes(first)


def test_an_experiment_saved_on_windows_gives_the_same_result(qloom):
    saved = "\ufeff" + ("\n# title\n" + TABULAR).replace("\n", "\r\n")
    assert trial_bytes(qloom.run(saved)) == trial_bytes(qloom.run(TABULAR))


ALIAS_BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 30)
)
HUNDRED = list(range(1, 101))
LARGE = f"[&a {HUNDRED}, {'*a, ' * 300}]"
TWO_AXES = f"train.steps: {HUNDRED}, evaluate.every: {HUNDRED}"
PAST_LIMITS = {
    "alias bomb": (ALIAS_BOMB, "aliases expanded"),
    "nesting": ("a: " + "[" * 100_000 + "]" * 100_000, "nesting"),
    "size": ("# " + "x" * 5_000_000, "limit of"),
    "include cycle": ("include: experiment.yaml\n", "includes itself"),
    "include depth": ("include: 0.yaml\n", "16 deep"),
    "variants": (
        TABULAR + f"sweep: {{train.steps: {HUNDRED}, evaluate.every: {HUNDRED}, "
        f"evaluate.episodes: {HUNDRED}}}",
        "10000 variants",
    ),
    "large settings in many variants": (
        TABULAR + f"environment.initial: {LARGE}\nsweep: {{{TWO_AXES}}}",
        "2000000 values",
    ),
    "a large value in many cells": (
        TABULAR + f"sweep: {{environment.initial: [{LARGE}], {TWO_AXES}}}",
        "2000000 values",
    ),
    "a large value in many grids": (
        TABULAR + f"sweep: {[{}] * 10_000}\nsweep.environment.initial: [{LARGE}]",
        "2000000 values",
    ),
    "trials": (TABULAR + "seeds: 1e12", "1000000 trials"),
    "network": (
        TABULAR.replace("tabular-q", "{plugin: dqn, network: {hidden: [60000, 60000]}}"),
        "hidden",
    ),
    "replay": (TABULAR.replace("tabular-q", "{plugin: dqn, replay: {capacity: 1e12}}"), "at most"),
    "model": ("environment: {plugin: pfsm, random: {states: 1e11}}\nlearner: tabular-q", "states"),
    "preference program": (
        f"environment: {{plugin: pfsm, model: {EXAMPLE1}}}\n"
        "analyses: {preference: {horizon: 1e6, prefer: [[X1], [X3]], method: mip}}",
        "limit",
    ),
}


@pytest.mark.unsanitized(reason="AddressSanitizer reserves terabytes of address space")
@pytest.mark.parametrize("case", PAST_LIMITS)
def test_input_past_a_limit_is_refused_in_little_time_and_memory(qloom, case):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))

    text, expected = PAST_LIMITS[case]
    for depth in range(20):
        qloom.write(f"{depth}.yaml", f"include: {depth + 1}.yaml\n")
    command = [PROGRAM, "run", qloom.write("experiment.yaml", text)]
    done = subprocess.run(command, cwd=qloom.cwd, preexec_fn=cap, capture_output=True, text=True)
    assert (done.returncode, expected in done.stderr) == (2, True), done.stderr[:500]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.csv", "state,action,next,probability\na,go,a,1\n"),
        (
            "m.prism",
            "mdp\nmodule m\n  s : [0..1];\n  [] s=0 -> 0.5 : (s'=1) + 0.5 : true;\nendmodule\n",
        ),
    ],
)
def test_a_model_that_is_run_as_an_experiment_is_pointed_to_its_place(qloom, name, text):
    assert (
        "name it under `environment.model`" in qloom("run", qloom.write(name, text), status=2).err
    )
