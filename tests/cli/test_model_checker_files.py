"""PRISM's and Storm's files: our own small ones, and samples with published values."""

import gzip
import math

import pytest
from support.machines import analyse, experiment, exported_rows, optimum, refusal, rows_of

# State 0 lists its actions out of order and one of them twice. State 2 is a deadlock.
PRISM = """\
# Transitions (MDP)
3 4 6
0 0 2 .75 walk
0 0 1 1/4 walk
0 1 1 1 fly
0 2 0 5e-1 fly
0 2 1 0.5 fly
1 0 1 1
"""
PRISM_ROWS = "3 4 6\n0 .75:2 1/4:1 walk\n0 1:1 fly\n0 0.5:0 0.5:1 fly\n1 1:1\n"
PRISM_LABELS = '0="init" 1="deadlock" 2="home" 3="done"\n0: 0\n1: 2 3\n2: 1 3\n'
DRN = """\
// A comment
@type: MDP
@parameters

@reward_models
time fuel
@nr_states
3
@nr_choices
5
@model
state 0 init [1, 0]
	action walk [0, 1]
		2 : 0.75
		1 : 1/4
	action fly [0, 8]
		1 : 1
	action fly [0, 3]
		0 : 0.25
		1 : 0.5
		0 : 0.25
state 1 [0, 0] "at home" done
//[x=1]
	action __NOLABEL__
		1 : 1
state 2 done
	action 0
		2 : 1
"""
EXPECTED = [
    ("0", "fly", "1", 1),
    ("0", "fly#2", "0", 0.5),
    ("0", "fly#2", "1", 0.5),
    ("0", "walk", "1", 0.25),
    ("0", "walk", "2", 0.75),
    ("1", "0", "1", 1),
    ("2", "0", "2", 1),
]
FUEL = [8, 3, 3, 1, 1, 0, 0]


def with_costs(costs):
    return [(*row, cost) for row, cost in zip(EXPECTED, costs, strict=True)]


@pytest.mark.parametrize("text", [PRISM, PRISM_ROWS, "\ufeff" + PRISM.replace("\n", " \r\n\r\n")])
def test_prism_choices_keep_their_transitions_and_rewards(qloom, text):
    rewards = [
        qloom.write("m.trew", "3 4 4\n0 0 1 4\n0 1 1 8 fly\n0 2 0 3\n0 2 1 3\n"),
        qloom.write("m.srew", "# State rewards\n3 1\n1 10\n"),
    ]
    rows = rows_of(qloom, model=qloom.write("m.tra", text), rewards=rewards)
    assert rows == with_costs([8, 3, 3, 1, 1, 10, 0])


def test_drn_reward_models_are_chosen_by_name(qloom):
    model = qloom.write("m.drn", DRN)
    assert rows_of(qloom, model=model, reward_model="fuel") == with_costs(FUEL)
    first = analyse(qloom, {"export": {}}, model=model)
    assert exported_rows(first) == with_costs([1, 1, 1, 1, 1, 0, 0])
    assert "reward_model" in first.trial["warnings"][0]
    assert "Did you mean 'fuel'" in refusal(qloom, "m.drn", DRN, reward_model="fule")
    assert optimum(
        qloom, "cost", model=model, reward_model="fuel", target="at home"
    ) == pytest.approx(6)


def test_a_learner_sees_costs_only_with_a_sign(qloom):
    model = qloom.write("m.drn", DRN)
    rows = rows_of(qloom, model=model, reward_model="fuel", reward_sign=-1)
    assert [row[4:] for row in rows] == [(-cost, cost) for cost in FUEL]
    assert "no costs" in refusal(qloom, "m.tra", PRISM, reward_sign=-1)


def exported_labels(qloom, **environment):
    run = analyse(qloom, {"export": {"format": "storm"}}, task="reach", **environment)
    labels = {}
    for line in run.file("export-storm.lab").read_text().splitlines()[3:]:
        state, *names = line.split()
        for name in names:
            labels.setdefault(name, []).append(int(state))
    return labels


@pytest.mark.parametrize(
    ("target", "states"),
    [
        (["home", "deadlock"], [1, 2]),
        ("done & !home", [2]),
        (["!done", "done&home"], [0, 1]),
        ("x = 7 & up=false", [2]),
    ],
)
def test_a_list_is_a_union_and_an_ampersand_an_intersection(qloom, target, states):
    qloom.write("m.lab", PRISM_LABELS)
    qloom.write("m.sta", "(x,up)\n0:(0,false)\n1:(7,true)\n2:(7,false)\n")
    assert (
        exported_labels(qloom, model=qloom.write("m.tra", PRISM), target=target)["target"] == states
    )


def test_labels_come_from_a_named_file_or_from_the_experiment(qloom):
    model = qloom.write("m.tra", PRISM)
    from_file = exported_labels(qloom, model=model, labels=qloom.write("other.lab", PRISM_LABELS))
    assert from_file == {"init": [0], "deadlock": [2], "home": [1], "done": [1, 2]}
    defined = exported_labels(qloom, model=model, labels={"ends": [1, 2], "lost": "ends & !1"})
    assert defined["lost"] == [2]


def test_gzipped_files_and_their_neighbours(qloom):
    (qloom.cwd / "m.tra.gz").write_bytes(gzip.compress(PRISM.encode()))
    (qloom.cwd / "m.lab.gz").write_bytes(gzip.compress(PRISM_LABELS.encode()))
    assert optimum(qloom, "probability", model="m.tra.gz", target="deadlock") == pytest.approx(0.75)
    (qloom.cwd / "m.drn.gz").write_bytes(gzip.compress(DRN.encode())[:-20])
    assert "truncated" in analyse(qloom, {"export": {}}, status=2, model="m.drn.gz").err


def test_a_changed_label_file_makes_a_new_trial(qloom):
    text = experiment({"model": qloom.write("m.tra", PRISM), "target": "home"}, {"export": {}})
    qloom.write("m.lab", PRISM_LABELS)
    before = qloom.run(text, out="study").trial["dir"]
    qloom.write("m.lab", PRISM_LABELS.replace("2: 1 3", "2: 2"))
    assert qloom.run(text, out="study").trial["dir"] != before


def test_a_file_larger_than_the_read_buffer(qloom):
    states = 40_000
    rows = "".join(f"{i} 0 {i} 0.5 b\n{i} 0 {i + 1} 0.5 b\n{i} 1 0 1 a\n" for i in range(states))
    model = qloom.write("m.tra", "mdp\n" + rows)
    steps = optimum(qloom, "expected-steps", model=model, target=states, initial=0)
    assert steps == pytest.approx(2 * states, rel=1e-6)


REFUSED = [
    ("m.tra", PRISM[: PRISM.index("0 2 1")], ["m.tra:6:", "6 transitions", "truncated"]),
    ("m.tra", PRISM[:-3], ["m.tra:8:", "truncated"]),
    ("m.tra", PRISM.replace("3 4 6", "3 4 5"), ["m.tra:2 ", "5 transitions"]),
    ("m.tra", PRISM.replace("3 4 6", "3 5 6"), ["m.tra:2 ", "5 choices"]),
    ("m.tra", PRISM.replace("3 4 6", "2 4 6"), ["m.tra:3:", "out of range"]),
    ("m.tra", PRISM.replace("3 4 6", "1000000000000 4 6"), ["m.tra:2:", "limit"]),
    ("m.tra", PRISM.replace("3 4 6", "90000000 4 6"), ["m.tra:8:", "no transitions"]),
    ("m.tra", PRISM.replace(".75", "-.75"), ["m.tra:3:", "negative"]),
    ("m.tra", PRISM.replace(".75", "NaN"), ["m.tra:3:", "'NaN'"]),
    ("m.tra", PRISM.replace(".75", "0,75"), ["m.tra:3:", "0,75"]),
    ("m.tra", PRISM.replace(".75", ".7"), ["m.tra:3:", "0.95"]),
    ("m.tra", PRISM.replace("1/4 walk", "1/4 run"), ["m.tra:4:", "one name"]),
    ("m.tra", "mdp\n1 0 1 1\n0 0 1 1\n", ["m.tra:3:", "Sort"]),
    ("m.tra", "dtmc\n0 99999999 1\n", ["m.tra:2:", "limit"]),
    ("m.tra", "dtmc\n0 1000000000000 1\n", ["m.tra:2:", "out of range"]),
    ("m.tra", "", ["m.tra", "no rows"]),
    ("m.tra", "ctmc\n0 1 3\n", ["m.tra:1:", "continuous-time"]),
    ("m.tra", "2 1\n0 1 200\n", ["m.tra:2:", "continuous-time"]),
    ("m.tra", "2 1 1\n0 0 1 [0.9,1]\n", ["m.tra:2:", "interval"]),
    ("m.tra", "2 1 1 1\n- - 0 - 0\n", ["m.tra:1:", "partially observable"]),
    ("m.drn", DRN[: DRN.index("state 2")], ["m.drn:25:", "3 states", "truncated"]),
    ("m.drn", DRN[: DRN.index("\taction 0")], ["m.drn:26:", "truncated"]),
    ("m.drn", DRN[: DRN.index("\t\t2 : 1")], ["m.drn:27:", "truncated"]),
    ("m.drn", DRN[: DRN.index("@model")], ["m.drn:10:", "truncated"]),
    ("m.drn", DRN.replace("\n5\n", "\n6\n"), ["m.drn:10 ", "6 choices"]),
    ("m.drn", DRN + "state 3\n", ["m.drn:29:", "3 states"]),
    ("m.drn", DRN.replace("\n3\n", "\n1000000000000\n"), ["m.drn:8:", "limit"]),
    ("m.drn", DRN.replace("0.75", "-0.75"), ["m.drn:14:", "negative"]),
    ("m.drn", DRN.replace("0.75", "nan"), ["m.drn:14:", "'nan'"]),
    ("m.drn", DRN.replace("state 2", "state 1"), ["m.drn:26:", "in order"]),
    ("m.drn", DRN.replace("MDP", "Markov Automaton"), ["m.drn:2:", "continuous-time"]),
]


@pytest.mark.parametrize(("name", "text", "parts"), REFUSED, ids=[case[2][-1] for case in REFUSED])
def test_a_fault_is_named_with_its_line(qloom, name, text, parts):
    message = refusal(qloom, name, text)
    assert all(part in message for part in parts), message


@pytest.mark.parametrize(
    ("name", "text", "parts"),
    [
        ("m.srew", "3 2\n0 1\n", ["m.srew:2:", "truncated"]),
        ("m.srew", "4 1\n0 1\n", ["m.srew:1:", "4 states"]),
        ("m.trew", "3 4 1\n0 1 2 1\n", ["m.trew:2:", "no transition"]),
        ("m.state.rew", "0 1\n0 2\n", ["m.state.rew:2:", "twice"]),
        ("m.lab", '0="init"\n0: 1\n', ["m.lab:2:", "not declared"]),
        ("m.lab", "#DECLARATION\ninit\n#END\n0 inti\n", ["m.lab:4:", "Did you mean 'init'"]),
    ],
)
def test_a_fault_beside_the_model_is_named_with_its_line(qloom, name, text, parts):
    path = qloom.write(name, text)
    message = refusal(qloom, "m.tra", PRISM, rewards=[] if name == "m.lab" else [path])
    assert all(part in message for part in parts), message


TRANSITION_FLIPS = "storm/two_dice.flip.trans.rew"
STATE_FLIPS = "storm/two_dice.flip.state.rew"
PUBLISHED = [
    ("prism/robot.tra", ["prism/robot1.srew"], "goal2", "cost", None, 19 / 15),
    ("prism/robot.tra", ["prism/robot1.srew"], ["goal1", "goal2"], "cost", None, 1.2),
    ("prism/robot.tra", ["prism/robot1.srew"], "goal1", "cost", None, math.inf),
    ("prism/robot.pexp", [], "goal2", "cost", None, 19 / 15),
    ("prism/dice.tra", [], "six", "probability", None, 1 / 6),
    ("prism/dice.tra", [], "s=7 & d=6", "probability", None, 1 / 6),
    ("prism/mdp_simple.tra", [], [1, 4], "probability", 1, 0.1),
    ("prism/mdp_simple.tra", [], [1, 4], "probability", 2, 0.2),
    ("prism/mdp_simple.tra", [], [1, 4], "probability", 4, 0.4),
    *(
        (model, [], target, "probability", None, ways / 36)
        for model in ("storm/two_dice.tra", "drn/two_dice.drn")
        for target, ways in (("two", 1), ("three", 2), ("four", 3))
    ),
    ("storm/two_dice.tra", [TRANSITION_FLIPS], "done", "cost", None, 22 / 3),
    ("storm/two_dice.tra", [STATE_FLIPS], "done", "cost", None, 22 / 3),
    ("storm/two_dice.tra", [STATE_FLIPS, TRANSITION_FLIPS], "done", "cost", None, 44 / 3),
    ("drn/two_dice.drn", [], "done", "cost", None, 22 / 3),
    ("storm/die.tra", ["storm/die.coin_flips.trans.rew"], "done", "cost", None, 11 / 3),
    ("prism/rare.nm.tra", [], 1, "probability", None, 1),
    ("prism/rare.nm.tra", [], 1, "expected-steps", None, 1e13),
    ("drn/frozenlake_4x4.drn", [], 15, "probability", None, 14 / 17),
]


@pytest.mark.parametrize("case", PUBLISHED, ids=lambda case: f"{case[0]}-{case[2]}")
def test_known_values(qloom, outside_data, case):
    model, rewards, target, objective, horizon, value = case
    files = {"model": outside_data / model, "rewards": [outside_data / name for name in rewards]}
    assert optimum(qloom, objective, horizon, target=target, **files) == pytest.approx(value, 1e-6)


def test_every_sample_model_is_read_with_each_of_its_files(qloom, outside_data):
    checked = 0
    for model in sorted(outside_data.glob("*/*")):
        if model.suffix in (".tra", ".drn", ".pexp") and model.parent.name != "unsupported":
            rewards = [
                path
                for path in model.parent.glob("*rew")
                if path.name.split(".")[0]
                in {model.stem + number for number in ("", "1", "2", "3")}
            ]
            # A test of a variable has the .sta file read too.
            labels = {"first": "s=0"} if model.with_suffix(".sta").exists() else {}
            totals = {}
            for state, action, _, probability, *_ in rows_of(
                qloom, model=model, rewards=rewards, labels=labels
            ):
                totals[state, action] = totals.get((state, action), 0) + probability
            assert list(totals.values()) == pytest.approx([1] * len(totals), abs=1e-12)
            checked += 1
    assert checked >= 22


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("prism/robot.tra", "prism/robot.prism.rows.tra"),
        ("prism/robot.tra", "prism/robot.prism.exact.tra"),
        ("prism/dice.tra", "prism/dice.exact.tra"),
        ("prism/dice.tra", "storm/die.tra"),
        ("prism/mdp-deadlocks.tra", "prism/mdp-deadlocks-fixed.tra"),
        ("prism/dtmc-deadlocks.tra", "prism/dtmc-deadlocks-fixed.tra"),
        ("storm/mdp_general.tra", "storm/mdp_whitespaces.tra"),
    ],
)
def test_samples_of_one_model_are_the_same_machine(qloom, outside_data, first, second):
    assert rows_of(qloom, model=outside_data / first) == rows_of(qloom, model=outside_data / second)


def test_a_combined_file_is_the_same_as_its_parts(qloom, outside_data):
    prism = outside_data / "prism"
    parts = rows_of(qloom, model=prism / "robot.tra", rewards=sorted(prism.glob("robot2.*rew")))
    assert rows_of(qloom, model=prism / "robot.pexp", reward_model="energy") == parts


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("irobot.tra", "an interval"),
        ("maze.tra", "a partially observable"),
        ("poll2.tra", "a continuous-time"),
        ("parametric_die.drn", "a parametric"),
    ],
)
def test_other_kinds_of_model_are_refused_by_name(qloom, outside_data, name, kind):
    model = outside_data / "unsupported" / name
    assert f"this is {kind} model" in analyse(qloom, {"export": {}}, status=2, model=model).err
