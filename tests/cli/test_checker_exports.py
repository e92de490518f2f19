"""What PRISM's and Storm's exporters write beyond the plain case: variables, reward structures."""

import json
import random
from fractions import Fraction

import pytest
from support.machines import analyse, exported_rows, optimum, refusal, rows_of

DRN = """\
@type: MDP
@parameters

@reward_models
{names}
@nr_states
3
@model
state 0 init
//[!up\t& \t& x=-1]
\taction large [5, 50]
\t\t1 : 1
\taction early [1, 10]
\t\t2 : 1
state 1 done
//[\t& \t& x=7]
\taction 0 [0, 0]
\t\t1 : 1
state 2 "at home" done
//[up\t& \t& x=3]
\taction 0
\t\t2 : 1
"""
GAIN = DRN.format(names="gain fuel ")
CHAIN = "2 4\n0 0 0.25 a\n0 1 0.25 a\n0 1 0.5 b\n1 1 1\n"
PEXP = """\
# Transitions (DTMC)
3 3
0 1 1
1 2 1
2 2 1

# States
(up,x)
0:(false,-1)
1:(true,7)
2:(true,3)

# Labels
0="init" 1="done" 2="at home"
0: 0
1: 1
2: 1 2
""" + "".join(
    f"\n# Reward structure{name}\n# Transition rewards\n3 1\n0 1 {reward}\n"
    for name, reward in ((' "time"', 1), ("", 2), ("", 3))
)


def target_of(qloom, **environment):
    run = analyse(qloom, {"export": {"format": "storm"}}, task="reach", **environment)
    rows = [row.split() for row in run.file("export-storm.lab").read_text().splitlines()[3:]]
    return [int(row[0]) for row in rows if "target" in row]


@pytest.mark.parametrize(
    ("target", "states"),
    [
        ("x=7", [1]),
        ("up", [1, 2]),
        ("x<0 | (up & x != 7)", [0, 2]),
        ("done & !at home", [1]),
        ('!(0 | "at home")', [1]),
        ("x=(1+2) & 2", [2]),
    ],
)
def test_a_target_is_a_condition_on_variables_labels_and_states(qloom, target, states):
    for name, text in (("m.drn", GAIN), ("m.pexp", PEXP)):
        assert target_of(qloom, model=qloom.write(name, text), target=target) == states


@pytest.mark.parametrize(
    ("text", "target", "part"),
    [
        (GAIN, "upp & done", "Did you mean 'up'"),
        (GAIN, "9", "unknown state or label '9'"),
        (GAIN.replace("x=7", "y=7"), "up", "m.drn:16: the variable 'y'"),
        (GAIN.replace("x=7", "x=true"), "up", "m.drn:16: 'true' is no value"),
        (GAIN.replace("//[\t& \t& x=7]", ""), "up", "variables of state 1 are not listed"),
    ],
    ids=range(5),
)
def test_a_fault_in_the_variables_is_named(qloom, text, target, part):
    assert part in refusal(qloom, "m.drn", text, target=target)


def test_variables_are_read_only_by_a_trial_that_names_them(qloom):
    model = qloom.write("m.tra", CHAIN)

    def trial(states, target):
        qloom.write("m.sta", states)
        return (
            analyse(qloom, {"export": {}}, model=model, target=target).trial["dir"].split("/")[-2]
        )

    assert trial("(x)\n0:(0)\n1:(1)\n", "1 & !0") == trial("damaged", "1 & !0")
    assert trial("(x)\n0:(0)\n1:(1)\n", "x>0") != trial("(x)\n0:(0)\n1:(2)\n", "x>0")


@pytest.mark.parametrize(
    ("names", "of_r", "of_unnamed"),
    [("r  ", 1, 10), (" r ", 10, 1), ("r ", 1, 10), (" r", 10, 1)],
    ids=["Storm", "Storm, unnamed first", "PRISM", "PRISM, unnamed first"],
)
def test_a_structure_without_a_name_keeps_its_place(qloom, names, of_r, of_unnamed):
    model = qloom.write("m.drn", DRN.format(names=names))
    assert rows_of(qloom, model=model, reward_model="r")[0][4] == of_r
    usual = analyse(qloom, {"export": {}}, model=model)
    assert exported_rows(usual)[0][4] == of_unnamed
    assert "(no name) is used" in usual.trial["warnings"][0]


def test_structures_are_chosen_by_number_too(qloom):
    model = qloom.write("m.pexp", PEXP)
    assert [rows_of(qloom, model=model, reward_model=each)[0][4] for each in (1, 2, 3)] == [1, 2, 3]
    assert "m.drn:11: the length" in refusal(qloom, "m.drn", DRN.format(names="r"))


def test_rewards_that_nobody_is_paid_are_named(qloom):
    def warnings(**environment):
        return " ".join(analyse(qloom, {"export": {}}, **environment).trial.get("warnings", []))

    model = qloom.write("m.drn", GAIN)
    assert "reward_sign" in warnings(model=model, reward_model="gain")
    assert warnings(model=model, reward_model="gain", reward_sign=1) == ""
    qloom.write("m.trew", "2 1\n0 0 1\n")
    assert "m.trew is not read" in warnings(model=qloom.write("m.tra", CHAIN))


def test_a_count_that_prism_does_not_know(qloom):
    model = qloom.write("m.tra", "2 ?\n0 1 0.25 go\n0 0 0.75 go\n1 1 1 -\n")
    assert optimum(qloom, "expected-steps", model=model, initial=0, target=1) == pytest.approx(4)


@pytest.mark.parametrize(
    ("transitions", "rewards", "cost"),
    [
        (CHAIN, "2 2\n0 0 1\n0 1 1\n", 0.5),
        (CHAIN, "2 3\n0 0 1\n0 1 1\n0 1 10\n", 5.5),
        (CHAIN, "2 1\n0 1 10\n", 5),
        (CHAIN, "2 1\n0 1 8 a\n", 2),
        ("2 3\n0 1 0.5 a\n0 1 0.5 b\n1 1 1\n", "2 1\n0 1 6\n", 3),
        ("2 3\n0 1 0.25\n0 1 0.75\n1 1 1\n", "2 1\n0 1 6\n", 6),
        ("2 2 3\n0 0 0 0\n0 0 1 1\n1 0 1 1\n", "2 2 2\n0 0 0 7\n0 0 1 7\n", 7),
    ],
    ids=range(7),
)
def test_rewards_follow_the_rows_as_they_were_written(qloom, transitions, rewards, cost):
    files = {"model": qloom.write("m.tra", transitions), "rewards": qloom.write("m.trew", rewards)}
    assert rows_of(qloom, **files)[0][4] == cost


def test_rows_that_cannot_be_matched_up_are_refused(qloom):
    chain = "2 3\n0 1 0.25 a\n0 1 0.75 b\n1 1 1\n"
    message = refusal(qloom, "m.tra", chain, rewards=qloom.write("m.trew", "2 1\n0 1 6\n"))
    assert "m.trew:2: the model has 2 rows" in message


def test_random_chains_with_several_commands_cost_what_their_commands_do(qloom):
    """Each command is as likely as any other, and each has some successor to itself."""
    draw = random.Random(0)
    states, rows, costs = 200, [], {}
    for state in range(states):
        rewards = {action: draw.choice([0, 0, 1, 2]) for action in "abcd"[: draw.randint(1, 4)]}
        costs[str(state)] = sum(rewards.values()) / len(rewards)
        for own, (action, reward) in enumerate(rewards.items()):
            weights = {to: draw.randint(1, 9) for to in [own, *draw.sample(range(4, 8), 2)]}
            total = sum(weights.values()) * len(rewards)
            rows += [(state, to, action, Fraction(w, total), reward) for to, w in weights.items()]
    rows.sort()
    paid = [f"{state} {to} {reward}\n" for state, to, _, _, reward in rows if reward]
    listed = "".join(f"{state} {to} {share} {action}\n" for state, to, action, share, _ in rows)
    model = qloom.write("m.tra", f"{states} {len(rows)}\n{listed}")
    rewards = qloom.write("m.trew", f"{states} {len(paid)}\n" + "".join(paid))
    read = {row[0]: row[4] for row in rows_of(qloom, model=model, rewards=rewards)}
    assert read == pytest.approx(costs)


@pytest.mark.parametrize(
    ("files", "goal", "value"),
    [
        ({"model": "m.drn"}, 'R{"fuel"}max=? [F x>0]', 50),
        ({"model": "m.drn"}, 'R{"gain"}min=? [F "done"]', 1),
        ({"model": "m.drn", "reward_model": "fuel"}, "Rmin=? [F up]", 10),
        ({"model": "m.drn", "reward_model": "fuel"}, 'R{"gain"}max=? [F "done"]', 5),
        (
            {"model": "m.drn", "target": "done", "restrict": "finite-time"},
            'R{"gain"}max=? [F x>0]',
            5,
        ),
        ({"model": "twice.drn"}, 'R{"gain"}max=? [F "done"]', 55),
        ({"model": "m.drn"}, "Pmax=? [F x=7]", 1),
        ({"model": "m.pexp"}, 'R{"time"}=? [F x=3]', 1),
        ({"model": "m.tra", "rewards": ["a.srew", "a.trew", "b.trew"]}, 'R{"a"}=? [F "1"]', 4),
        ({"model": "m.tra", "rewards": ["a.srew", "a.trew", "b.trew"]}, 'R=? [F "1"]', 6),
    ],
)
def test_a_goal_names_a_files_structures_and_variables(qloom, files, goal, value):
    qloom.write("m.drn", GAIN)
    qloom.write("twice.drn", DRN.format(names="gain gain "))
    qloom.write("m.pexp", PEXP)
    qloom.write("m.tra", CHAIN)
    qloom.write("a.srew", '# Reward structure "a"\n# State rewards\n2 1\n0 2\n')
    qloom.write("a.trew", '# Reward structure "a"\n# Transition rewards\n2 1\n0 1 2\n')
    qloom.write("b.trew", '# Reward structure "b"\n# Transition rewards\n2 2\n0 0 3\n0 1 3\n')
    environment = {"plugin": "pfsm", "initial": 0, **files}
    text = {"environment": environment, "goal": goal, "analyses": {"optimal-control": {}}}
    trial = qloom.run(json.dumps(text)).trial
    assert trial["analyses"]["optimal-control"]["value"] == pytest.approx(value)
    assert not trial.get("warnings")
