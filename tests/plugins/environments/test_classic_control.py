import gymnasium
import numpy as np
import pytest

# The plugin, Gymnasium's id, the box of test states, and a policy that reaches the limits.
CASES = [
    ("cart-pole", "CartPole-v1", [2.4, 2, 0.2, 2], lambda seen: int(seen[2] + seen[3] / 2 > 0)),
    ("acrobot", "Acrobot-v1", [3.2, 3.2, 12, 28], lambda seen: 2 * int(seen[5] > 0)),
    ("mountain-car", "MountainCar-v0", [0.6, 0.07], lambda seen: 2 * int(seen[1] > 0)),
]


def peer_pieces(peer, start, policy, random):
    """An episode in pieces of five steps, each with the exact state that it starts from.

    The acrobot is chaotic, so that over a whole episode rounding alone would part two programs.
    """
    seen, _ = peer.reset(seed=0)
    peer.state = start
    for _ in range(20):
        state, steps = [float(x) for x in peer.state], []
        yield state, steps
        for _ in range(5):
            is_random = random.random() < 0.2
            action = int(random.integers(peer.action_space.n)) if is_random else policy(seen)
            seen, reward, terminated, _, _ = peer.step(action)
            steps.append((action, seen, reward, terminated))
            if terminated:
                return


@pytest.mark.parametrize(("plugin", "name", "box", "policy"), CASES, ids=[c[0] for c in CASES])
def test_steps_match_gymnasium(probe, plugin, name, box, policy):
    random = np.random.default_rng(0)
    peer = gymnasium.make(name).unwrapped
    starts = [random.uniform(-1, 1, len(box)) * box * scale for scale in [1] * 20 + [0.02] * 5]
    pieces = [piece for start in starts for piece in peer_pieces(peer, start, policy, random)]
    answers = probe.send(
        [
            probe.request({"plugin": plugin, "initial": state}, [step[0] for step in steps])
            for state, steps in pieces
        ]
    )
    ours = [step for answer in answers for step in answer["walk"]]
    theirs = [step for _, steps in pieces for step in steps]
    assert len(theirs) > 400 and any(terminated for *_, terminated in theirs)
    seen = [step["to"]["features"] for step in ours]
    np.testing.assert_allclose(seen, [step[1] for step in theirs], rtol=0, atol=1e-6)
    assert [(step["reward"], step["terminated"]) for step in ours] == [step[2:] for step in theirs]


@pytest.mark.parametrize(("plugin", "name"), [case[:2] for case in CASES])
def test_starts_and_limits_match_gymnasium(probe, plugin, name):
    peer = gymnasium.make(name)
    answer = probe({"plugin": plugin}, steps=500, episode_steps=1)
    assert answer["max_episode_steps"] == peer.spec.max_episode_steps
    assert len(answer["actions"]) == peer.action_space.n
    ours = [step["from"]["features"] for step in answer["walk"]]
    theirs = [peer.reset(seed=seed)[0] for seed in range(500)]
    for extreme in (np.min, np.max):
        np.testing.assert_allclose(extreme(ours, axis=0), extreme(theirs, axis=0), atol=0.005)
    probe.check_resumes({"plugin": plugin})


def test_a_start_of_the_wrong_length_is_refused(probe):
    assert "4 numbers" in probe.error({"plugin": "cart-pole", "initial": [0, 0]})
