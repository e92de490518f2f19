import json

import numpy as np
import pytest
from pytest import approx
from support.preferences import CASES, WAYS

ACTIONS = ["up", "down", "left", "right"]
COLUMNS = ["exploit", "p_unexplored", "v_ps", "v_gs"]
SEVERAL = next(case for case in CASES["tradeoff"] if case["name"] == "3x3_several")


def run_case(qloom, case, variants, status=0, **grid):
    rows = "".join(f"{cell},{ACTIONS[action]}\n" for cell, action in enumerate(case["policy"]))
    qloom.write("policy.csv", "state,action\n" + rows)
    grid |= {key: case[key] for key in ("size", "walls", "goal", "unexplored")}
    common = {"plugin": "tradeoff", "horizon": case["horizon"], "policy": "policy.csv"}
    experiment = {
        "environment": {"plugin": "taxi-grid", "initial": case["start"], **grid},
        "analyses": {key: common | {"points": 11} | changes for key, changes in variants.items()},
    }
    return qloom.run(json.dumps(experiment), status=status)


def curves(run, key):
    return {
        name: np.array([float(row[name]) for row in run.table(f"{key}.csv")]) for name in COLUMNS
    }


@pytest.mark.parametrize("case", CASES["tradeoff"], ids=lambda case: case["name"])
def test_known_grids_hold_with_both_methods_and_solvers(qloom, case):
    run = run_case(qloom, case, WAYS)
    for key in WAYS:
        result = run.trial["analyses"][key]
        assert result["status"] == case["status"]
        assert result["exploit"] == approx(case["point"], abs=1e-6)
        assert result["crossings"] == approx(case["crossings"], abs=1e-6)
        for name, curve in curves(run, key).items():
            assert curve == approx(case[name], abs=1e-9), (key, name)


def test_the_gate_can_be_dropped_and_v_gs_stretched(qloom):
    changes = {"gate": False, "rescale": True}
    run = run_case(qloom, SEVERAL, {"auto": changes, "mip": changes | {"method": "mip"}})
    explored, goal = np.array(SEVERAL["p_unexplored"]), np.array(SEVERAL["v_gs"])
    for key in ("auto", "mip"):
        assert curves(run, key)["v_ps"] == approx(explored)
        stretched = (goal - goal.min()) / np.ptp(goal) * explored.max()
        assert curves(run, key)["v_gs"] == approx(stretched, abs=1e-9)
        assert 0 < run.trial["analyses"][key]["exploit"] < 0.4


@pytest.mark.parametrize("task", ["reach", "stay"])
def test_the_literal_reading_is_powers_of_the_matrix(qloom, task):
    case = CASES["tradeoff"][0]
    changes = {"measure": "at-horizon", "gate": False}
    run = run_case(qloom, case, {"auto": changes, "mip": changes | {"method": "mip"}}, task=task)
    moves = [[0, 2, 0, 1], [1, 3, 0, 1], [0, 2, 2, 3], [1, 3, 2, 3] if task == "stay" else [3] * 4]
    outcome = np.eye(4)[moves]
    for i, exploit in enumerate(case["exploit"]):
        matrix = exploit * outcome[range(4), case["policy"]] + (1 - exploit) * outcome.mean(axis=1)
        mass = np.array([case["start"] @ np.linalg.matrix_power(matrix, t) for t in range(1, 6)])
        for key in ("auto", "mip"):
            assert curves(run, key)["p_unexplored"][i] == approx(mass[-1, 1])
            assert curves(run, key)["v_gs"][i] == approx(mass[:, 3].sum())


def test_a_policy_may_be_drawn_or_learned(qloom):
    run = qloom.run("""
environment: {plugin: taxi-grid, size: 4, layout_seed: 0}
learner: tabular-q
train: {steps: 20000}
analyses:
  learned: {plugin: tradeoff, horizon: 16}
  drawn: {plugin: tradeoff, horizon: 16, policy: random}
  again: {plugin: tradeoff, horizon: 16, policy: random}
""")
    learned, drawn = curves(run, "learned")["v_gs"], curves(run, "drawn")["v_gs"]
    assert len(learned) == 101
    assert run.table("again.csv") == run.table("drawn.csv")
    assert learned[0] == drawn[0]
    assert drawn[-1] < learned[-1] == approx(1)
    charts = json.loads(run.file("figures.json").read_text())
    chart = next(chart for chart in charts if chart["source"] == "learned")
    assert [mark["x"] for mark in chart["marks"]] == run.trial["analyses"]["learned"]["crossings"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"unexplored": ["goal"]}, "overlap in state '5'"),
        ({"unexplored": "blue"}, "unknown state or label 'blue'"),
        ({"method": "mip", "horizon": 1_000_000}, "too large for the solver"),
    ],
)
def test_a_faulty_question_is_explained(qloom, changes, message):
    assert message in run_case(qloom, SEVERAL, {"tradeoff": changes}, status=2).err
