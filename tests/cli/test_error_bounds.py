"""`error_bound` against exact fractions, on small machines with chances as low as 1e-12."""

import itertools
import json
import math
import random
from fractions import Fraction

GOAL, TRAP = 0, 1
STATES = range(2, 6)
DISCOUNT = Fraction(999, 1000)


def random_action(draw):
    usual = draw.choice(STATES)
    chances = {usual: Fraction(1)}
    for state in draw.choices([GOAL, GOAL, TRAP, *STATES], k=draw.randint(1, 2)):
        chance = Fraction(draw.randint(1, 4), 10 ** draw.choice([1, 1, 3, 7, 12]))
        chances[usual] -= chance
        chances[state] = chances.get(state, 0) + chance
    return chances


def solve(policy, unknown, gain, discount=1):
    """x = gain + discount * P x on the unknown states, with 0 elsewhere."""
    rows = [
        [(s == t) - discount * policy[s].get(t, Fraction(0)) for t in unknown] + [gain(policy[s])]
        for s in unknown
    ]
    for i, j in itertools.permutations(range(len(rows)), 2):
        factor = rows[j][i] / rows[i][i]
        rows[j] = [own - factor * other for own, other in zip(rows[j], rows[i], strict=True)]
    return {state: rows[i][-1] / rows[i][i] for i, state in enumerate(unknown)}


def leading_to(policy, ends):
    found = set(ends)
    for _ in STATES:
        found |= {state for state in STATES if found & policy[state].keys()}
    return found


def exact_values(policy, start):
    hopeful = leading_to(policy, {GOAL}) - {GOAL}
    sure = hopeful - leading_to(policy, {TRAP, *STATES} - hopeful)
    rewards = solve(
        policy, STATES, lambda action: action.get(GOAL, 0) - action.get(TRAP, 0), DISCOUNT
    )
    return {
        "probability": solve(policy, list(hopeful), lambda action: action.get(GOAL, 0)).get(
            start, 0
        ),
        "expected-steps": solve(policy, list(sure), lambda _: 1).get(start, math.inf),
        "discounted": rewards[start],
    }


def as_csv(machine):
    rows = ["state,action,next,probability,reward", "0,0,0,1,0", "1,0,1,1,0"]
    for state, actions in machine.items():
        for action, chances in enumerate(actions):
            for to, chance in chances.items():
                rows.append(f"{state},{action},{to},{float(chance)},{(to == GOAL) - (to == TRAP)}")
    return "\n".join(rows)


def test_the_true_value_and_the_policys_lie_within_the_bound(qloom):
    draw = random.Random(0)
    machines = [{s: [random_action(draw) for _ in range(2)] for s in STATES} for _ in range(60)]
    files = [str(qloom.write(f"{i}.csv", as_csv(machine))) for i, machine in enumerate(machines)]
    best_of = {"probability": max, "expected-steps": min, "discounted": max}
    analyses = {name: {"plugin": "optimal-control", "objective": name} for name in best_of}
    analyses["discounted"]["discount"] = float(DISCOUNT)
    start = STATES[0]
    environment = {"plugin": "pfsm", "model": files[0], "target": GOAL, "task": "reach"}
    document = {
        "environment": {**environment, "initial": start},
        "analyses": analyses,
        "sweep": {"environment.model": files},
    }
    run = qloom.run(json.dumps(document), "--jobs", "1")
    for machine, trial in zip(machines, run.trials, strict=True):
        policies = {
            picks: exact_values(
                {s: machine[s][a] for s, a in zip(STATES, picks, strict=True)}, start
            )
            for picks in itertools.product(range(2), repeat=len(STATES))
        }
        for objective, best in best_of.items():
            found = trial["analyses"][objective]
            truth = best(values[objective] for values in policies.values())
            if truth == math.inf:
                assert found["value"] == "inf"
                continue
            actions = {row["state"]: row["action"] for row in run.table(f"{objective}.csv", trial)}
            attained = policies[tuple(int(actions[str(s)]) for s in STATES)][objective]
            where = (trial["variant"], objective, found, float(truth))
            assert found["error_bound"] <= 1e-6 * abs(truth), where
            assert abs(Fraction(found["value"]) - truth) <= found["error_bound"], where
            assert abs(Fraction(found["value"]) - attained) <= found["error_bound"], where
