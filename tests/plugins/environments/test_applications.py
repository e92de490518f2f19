import itertools
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, signal, stats

EXPERIMENTS = Path(__file__).resolve().parents[3] / "experiments/applications"
FINITE = ["power-grid", "sensor-calibration", "circuit-design"]


def outcomes(states, state, action):
    return {to: (chance, reward) for to, chance, reward in states[state]["choices"][action]}


def interval(sample):
    margin = stats.t.ppf(0.975, len(sample) - 1) * stats.sem(sample)
    return np.mean(sample) - margin, np.mean(sample) + margin


def constant_return(states, action, steps):
    values = dict.fromkeys(states, 0.0)
    for _ in range(steps):
        values = {
            name: sum(p * (r + values[to]) for to, p, r in state["choices"].get(action, []))
            for name, state in states.items()
        }
    return sum(values[name] * state["initial"] for name, state in states.items())


@pytest.mark.unsanitized(reason="a long learning run")
@pytest.mark.parametrize("name", FINITE)
def test_learning_beats_every_constant_action_and_nears_the_optimum(qloom, probe, name):
    trials = qloom.run(EXPERIMENTS / f"{name}.yaml", "seeds=5", "--jobs", "1").trials
    answer = probe({"plugin": name})
    states, steps = answer["model"]["states"], answer["max_episode_steps"]
    best_constant = max(constant_return(states, action, steps) for action in answer["actions"])
    assert interval([trial["evaluation"]["mean_return"] for trial in trials])[0] > best_constant
    assert max(trial["evaluation"]["gap"] for trial in trials) < 0.05
    assert min(trial["analyses"]["preference"]["value"] for trial in trials) > 0.5


@pytest.mark.parametrize("name", FINITE)
def test_the_models_are_sound(probe, name):
    for state in probe.states({"plugin": name}).values():
        for listed in state["choices"].values():
            assert sum(chance for _, chance, _ in listed) == pytest.approx(1)
            assert len({to for to, _, _ in listed}) == len(listed)


def test_a_repair_by_hand(probe):
    states = probe.states({"plugin": "power-grid", "size": 3, "components": [2, 8]})
    found = outcomes(states, "1/10", "repair")
    assert found == {
        "1/00": pytest.approx((0.8 * 0.97, 1)),
        "1/01": pytest.approx((0.8 * 0.03, 0.95)),
        "1/10": pytest.approx((0.2 * 0.97, -0.05)),
        "1/11": pytest.approx((0.2 * 0.03, -0.1)),
    }
    assert outcomes(states, "3/11", "repair") == {"3/11": pytest.approx((1, -0.1))}
    assert outcomes(states, "3/11", "up")["0/11"] == pytest.approx((0.9, -0.1))


def test_an_adjustment_by_hand(probe):
    states = probe.states({"plugin": "sensor-calibration"})
    assert states["A50-P40"]["initial"] == 1
    assert outcomes(states, "A50-P40", "increase-accuracy") == {
        "A60-P40": pytest.approx((0.725 * 0.7, 0.5)),
        "A60-P30": pytest.approx((0.725 * 0.3, 0.45)),
        "A50-P40": pytest.approx((0.275 * 0.7, 0.45)),
        "A50-P30": pytest.approx((0.275 * 0.3, 0.4)),
    }


def test_filters_in_spec_have_the_wanted_frequency_response(probe):
    model = probe({"plugin": "circuit-design"})["model"]
    meets = []
    for name in list(model["states"])[:-1]:
        parts = zip(name.split("/"), (1e3, 1e-9, 1e-9), strict=True)
        r, c1, c2 = (float(text[:-1]) * unit for text, unit in parts)
        denominator = [r * r * c1 * c2, 2 * r * c2, 1]
        natural = math.sqrt(np.prod(np.roots(denominator)).real)
        # At its natural frequency, a second-order low-pass filter's gain is its quality factor.
        quality = abs(signal.freqs([1], denominator, [natural])[1][0])
        if max(abs(natural / (2000 * math.pi) - 1), abs(quality / 0.7071 - 1)) <= 0.06:
            meets.append(name)
    assert meets and model["labels"]["in-spec"] == meets
    exact = probe.states({"plugin": "circuit-design", "tolerance": 0})
    assert [name for name in exact if "accepted" in outcomes(exact, name, "validate")][:-1] == meets
    assert all(0.3 < outcomes(model["states"], n, "validate")["accepted"][0] < 1 for n in meets)


def test_the_pendulum_follows_its_equation(probe):
    walk = probe({"plugin": "pendulum", "initial": [2.5, 0.5]}, actions=[3] * 40)["walk"]
    angle, spin = integrate.solve_ivp(
        lambda _, x: [x[1], 3 * (9.81 / 2 * math.sin(x[0]) + 1 - 0.02 * x[1])],
        (0, 2),
        [2.5, 0.5],
        rtol=1e-10,
    ).y[:, -1]
    expected = [math.cos(angle), math.sin(angle), spin / 4]
    assert walk[-1]["to"]["features"][:3] == pytest.approx(expected, abs=1e-3)
    probe.check_resumes({"plugin": "pendulum", "initial": [0, 0], "max_torque": 1e-20})


def test_the_pendulums_stages(probe):
    still = {"plugin": "pendulum", "initial": [0, 0], "set_point": 0}
    walk = probe(still, actions=[2] * 25 + [4] * 10)["walk"]
    stretches = [
        (round(reward, 6), len(list(steps)))
        for reward, steps in itertools.groupby(step["reward"] for step in walk[:25])
    ]
    assert stretches == [(0.8, 10), (0.9, 10), (1, 5)]
    assert walk[24]["to"]["in_target"] and not walk[-1]["to"]["in_target"]


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"plugin": "power-grid", "components": [25]}, "from 0 to 24"),
        ({"plugin": "sensor-calibration", "increment": 3}, "1, 2, 5 or 10"),
        ({"plugin": "circuit-design", "margin": 0.001}, "no choice of parts"),
    ],
)
def test_bad_settings_are_refused(probe, environment, message):
    assert message in probe.error(environment)
