import json
import os
import random

import pytest
from pytest import approx
from scipy.optimize._highspy._core import _Highs
from support.preferences import (
    CASES,
    WAYS,
    Product,
    pfsm,
    policy_of_occupancy,
    push_plans,
    value_of,
)

RANDOM_PROGRAMS = int(os.environ.get("QLOOM_RANDOM_PROGRAMS", "30"))
GRID = {"plugin": "taxi-grid", "size": 3, "walls": [], "unexplored": [2], "initial": 0}


def analyse(qloom, environment, questions, status=0):
    analyses = {key: {"plugin": "preference", **question} for key, question in questions.items()}
    experiment = json.dumps({"environment": environment, "analyses": analyses})
    return qloom.run(experiment, "--jobs", "1", status=status)


def ask(qloom, environment, **question):
    run = analyse(qloom, environment, {"preference": question})
    return run, run.trial["analyses"]["preference"]


def case_model(case):
    transitions = {
        f"s{state}": {
            f"a{action}": {f"s{to}": p for to, p in enumerate(row) if p}
            for action, row in enumerate(rows)
        }
        for state, rows in enumerate(case["transitions"])
    }
    return transitions, {f"s{state}": p for state, p in enumerate(case["start"]) if p}


def check_every_way(qloom, environment, question, product, place_of, expected):
    """The value, and that each returned policy achieves it."""
    run = analyse(qloom, environment, {key: question | way for key, way in WAYS.items()})
    horizon, places = question["horizon"], len(question.get("prefer", [0]))
    for key in WAYS:
        result = run.trial["analyses"][key]
        assert result["value"] == approx(expected, abs=1e-6), key
        assert result["satisfied"] == (expected > 1e-9), key
        finals = [product.push(policy_of_occupancy(run.table(f"{key}.csv")), horizon)]
        if key.startswith("auto"):
            finals.append(push_plans(product, run.table(f"{key}-policy.csv"), horizon))
        for final in finals:
            assert value_of(final, place_of, places) == approx(result["value"], abs=1e-9), key


@pytest.mark.parametrize("case", CASES["preference"], ids=lambda case: case["name"])
def test_known_programs_hold_with_both_methods_and_solvers(qloom, case):
    transitions, start = case_model(case)
    prefer = [[f"s{state}" for state in members] for members in case["prefer"]]
    places = {state: place for place, members in enumerate(prefer) for state in members}
    check_every_way(
        qloom,
        pfsm(qloom, transitions, start),
        {"horizon": case["horizon"], "prefer": prefer},
        Product(transitions, start, {}, None),
        lambda pair: places.get(pair[0]),
        case["value"],
    )


def random_distribution(rng, names):
    chosen = rng.sample(names, rng.randint(1, 3))
    weights = [rng.randint(1, 9) for _ in chosen]
    return {name: weight / sum(weights) for name, weight in zip(chosen, weights, strict=True)}


def random_automaton(rng, labels):
    names = [f"q{i}" for i in range(rng.randint(2, 4))]
    some = lambda: rng.sample(names, rng.choice([1, 1, 1, 2]))  # noqa: E731
    edges = {q: {label: some() for label in labels if rng.random() < 0.7} for q in names}
    return {"start": some(), "transitions": edges}


@pytest.mark.parametrize("seed", range(RANDOM_PROGRAMS))
def test_random_models_automata_and_chains_agree_with_scipy(qloom, seed):
    rng = random.Random(seed)
    states = [f"s{i}" for i in range(rng.randint(5, 10))]
    transitions = {
        state: {a: random_distribution(rng, states) for a in rng.sample("abcd", rng.randint(1, 3))}
        for state in states
    }
    start = random_distribution(rng, states)
    labels = {label: rng.sample(states, 2) for label in ("red", "green", "blue")}
    automaton = random_automaton(rng, labels) if seed % 2 else None
    names = list(automaton["transitions"]) if automaton else states[:]
    rng.shuffle(names)
    places = 1 if seed % 5 == 0 else rng.randint(2, min(6, len(names)))
    sets = [[name] for name in names[:places]]
    for name in names[places:]:
        if places > 1 and rng.random() < 0.7:
            sets[max(rng.randrange(places), rng.randrange(places))].append(name)

    def place_of(pair):
        held = pair[1] if automaton else {pair[0]}
        return next((place for place, members in enumerate(sets) if held & set(members)), None)

    ends = rng.sample(states, 1) if seed % 3 == 0 else []
    product = Product(
        transitions,
        start,
        labels,
        automaton,
        lambda pair: pair[0] in ends or (places == 1 and place_of(pair) == 0),
    )
    question = {"horizon": rng.randint(1, 6)} | ({"automaton": automaton} if automaton else {})
    question |= {"prefer": sets} if places > 1 else {"eventually": sets[0]}
    task = {"target": ends, "task": "reach"} if ends else {}
    environment = pfsm(qloom, transitions, start, labels, **task)
    expected = product.optimum(place_of, places, question["horizon"])
    check_every_way(qloom, environment, question, product, place_of, expected)


def test_plans_are_mixed_where_the_preference_binds(qloom):
    grid = {"plugin": "taxi-grid", "size": 6, "slip": 0.5, "layout_seed": 0}
    on_the_way = [cell for cell in range(35) if sum(divmod(cell, 6)) >= 2]
    question = {"horizon": 9, "prefer": [["goal"], on_the_way]}
    run = analyse(qloom, grid, {key: question | way for key, way in WAYS.items()})
    results = run.trial["analyses"]
    assert {row["plan"] for row in run.table("auto-cbc-policy.csv")} == {"0", "1"}
    for key in WAYS:
        assert results[key]["masses"] == approx([results["mip-highs"]["value"]] * 2, abs=1e-7)


@pytest.mark.parametrize("seed", range(RANDOM_PROGRAMS // 6))
def test_long_chains_on_slippery_grids_agree(qloom, seed):
    rng = random.Random(seed)
    cells = rng.sample(range(25), 25)
    ends = sorted(rng.sample(range(1, 26), rng.randint(3, 8)))
    sets = sorted((cells[a:b] for a, b in zip([0, *ends], ends, strict=False)), key=len)
    grid = {"plugin": "taxi-grid", "size": 5, "slip": rng.uniform(0.2, 0.7), "layout_seed": seed}
    question = {"horizon": rng.randint(2, 7), "prefer": sets}
    run = analyse(qloom, grid, {key: question | way for key, way in WAYS.items()})
    values = [result["value"] for result in run.trial["analyses"].values()]
    assert values == approx([values[0]] * 4, abs=1e-6)


@pytest.mark.parametrize(
    ("masses", "value"), [((0.1, 0.8, 0.1), 0.8), ((0.7, 0.2, 0.1), 0.7), ((0.1, 0.2, 0.7), 0)]
)
def test_table_ii(qloom, masses, value):
    transitions = {state: {"go": state} for state in "abc"}
    environment = pfsm(qloom, transitions, dict(zip("abc", masses, strict=True)))
    question = {"horizon": 1, "prefer": ["a", "b", "others"]}
    run = analyse(qloom, environment, {key: question | way for key, way in WAYS.items()})
    for key in WAYS:
        assert run.trial["analyses"][key]["value"] == approx(value)


def test_a_tiny_chance_is_still_a_chance(qloom):
    sea = {"plugin": "deep-sea", "size": 100}
    _, result = ask(qloom, sea, horizon=100, eventually="treasure", exploit=0)
    assert result["value"] == approx(2.0**-100, rel=1e-9, abs=0)
    assert result["satisfied"] is True


def test_the_actions_can_be_fixed_to_a_file_or_the_learner(qloom):
    qloom.write("right.csv", "state,action\n" + "".join(f"{cell},right\n" for cell in range(8)))
    question = {"horizon": 2, "eventually": "unexplored", "policy": "right.csv"}
    assert ask(qloom, GRID, **question)[1]["value"] == 1
    for way in WAYS.values():
        run, result = ask(qloom, GRID, **question, exploit=0.6, **way)
        assert result["value"] == approx(0.7**2)
        first = {r["action"]: float(r["probability"]) for r in run.table("preference.csv")[:4]}
        assert first == approx({"up": 0.1, "down": 0.1, "left": 0.1, "right": 0.7})

    analyses = {"preference": {"horizon": 4, "eventually": "goal", "exploit": 1}}
    learning = {"environment": GRID, "learner": "tabular-q", "train": {"steps": 5000}}
    run = qloom.run(json.dumps(learning | {"analyses": analyses}))
    assert run.trial["analyses"]["preference"]["value"] == 1


def test_highs_reads_the_mps_file_to_the_same_value(qloom):
    case = CASES["preference"][-1]
    prefer = [[f"s{state}" for state in members] for members in case["prefer"]]
    environment = pfsm(qloom, *case_model(case))
    run, _ = ask(qloom, environment, horizon=case["horizon"], prefer=prefer, mps=True)
    highs = _Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("mip_feasibility_tolerance", 1e-9)
    highs.readModel(str(run.file("preference.mps")))
    highs.run()
    assert -highs.getObjectiveValue() == approx(case["value"], abs=1e-6)


def test_a_large_table_is_written_only_on_request(qloom):
    grid = {"plugin": "taxi-grid", "size": 40, "initial": 0}
    run, _ = ask(qloom, grid, horizon=200, eventually="goal")
    assert not run.file("preference.csv").exists()
    assert run.file("preference-policy.csv").exists()
    run, _ = ask(qloom, grid, horizon=200, eventually="goal", table=True)
    assert len(run.table("preference.csv")) == 201


STAGES = {"start": "a", "transitions": {"a": {"goal": "b"}}}


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"prefer": [["unexplored"], [1, 2]]}, "overlap in state '2'"),
        ({"prefer": ["others", "others"]}, "overlap"),
        ({"prefer": [["unexplord"], ["goal"]]}, "Did you mean 'unexplored'"),
        ({"prefer": [["goal"], []]}, "empty"),
        ({"prefer": [["goal"]]}, "use `eventually`"),
        ({}, "give either"),
        ({"eventually": "goal", "horizon": 100_000, "method": "mip"}, "too large for the solver"),
        (
            {"eventually": "goal", "method": "mip", "solver": {"plugin": "cbc", "max_size": 9}},
            "too large for the solver",
        ),
        ({"automaton": STAGES, "prefer": ["goal", "a"]}, "unknown state of the automaton 'goal'"),
        ({"automaton": STAGES | {"start": "c"}, "eventually": "b"}, "automaton 'c'"),
        (
            {"automaton": {"start": "a", "transitions": {"a": {"gaol": "b"}}}, "eventually": "b"},
            "Did you mean 'goal'",
        ),
    ],
)
def test_a_faulty_question_is_explained(qloom, question, message):
    run = analyse(qloom, GRID, {"preference": {"horizon": 3} | question}, status=2)
    assert message in run.err
    assert "experiment.yaml:1" in run.err


def test_a_solver_that_stops_early_gives_no_value(qloom):
    solver = {"plugin": "cbc", "iteration_limit": 1}
    question = {"horizon": 9, "eventually": "goal", "method": "mip", "solver": solver}
    run = analyse(qloom, GRID | {"slip": 0.2}, {"preference": question}, status=1)
    assert "stopped at a limit" in run.trial["reason"]
