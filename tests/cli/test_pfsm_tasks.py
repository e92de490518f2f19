"""The task settings of `pfsm`, as episodes and exports show them."""

import json

import pytest
from support.machines import refusal, rows_of

# One action a state, so that every return is known: a, b, then c for ever.
LINE = "transitions: {a: {go: b}, b: {go: c}, c: {go: c}}"


@pytest.mark.parametrize(
    ("settings", "steps", "total"),
    [
        ({"task": "reach", "initial": "a"}, 1, 1),
        ({"task": "stabilize", "initial": "a", "target": ["a", "c"]}, 2, 0.9),
        ({"task": "stay", "initial": "a", "target_reward": 2, "step_reward": -1}, 5, -2),
        ({"task": "reach", "initial": {"a": 0, "b": 1}, "target": "c"}, 1, 1),
    ],
)
def test_episodes_follow_the_task(qloom, settings, steps, total):
    environment = {"plugin": "pfsm", "model": str(qloom.write("m.yaml", LINE)), "target": "b"}
    experiment = {
        "environment": environment | settings,
        "learner": "tabular-q",
        "train": {"episodes": 3, "max_episode_steps": 5},
    }
    evaluation = qloom.run(json.dumps(experiment), "--jobs", "1").trial["evaluation"]
    assert (evaluation["mean_steps"], evaluation["mean_return"]) == pytest.approx((steps, total))


def test_restrict_takes_away_the_action_that_can_loop(qloom):
    model = qloom.write("m.yaml", "transitions: {a: {sure: b, risky: {a: 0.1, b: 0.9}}}")
    rows = rows_of(qloom, model=model, target="b", restrict="finite-time")
    assert [row for row in rows if row[0] == "a"] == [("a", "sure", "b", 1)]


def test_an_unknown_start_is_refused(qloom):
    assert "Did you mean 'a'" in refusal(qloom, "m.yaml", LINE, target="c", initial="A")
