"""Whether the pendulum's learned policy beats its best constant torque, with intervals apart.

The three finite applications are quick enough to be checked among the tests.
"""

import sys
from statistics import mean

from harness import ROOT, run_qloom
from scipy import stats


def interval(sample: list[float]) -> tuple[float, float]:
    margin = float(stats.t.ppf(0.975, len(sample) - 1) * stats.sem(sample))
    return mean(sample) - margin, mean(sample) + margin


def main() -> int:
    trials = run_qloom(ROOT / "experiments/applications/pendulum.yaml").trials
    found = [trial["analyses"]["closed-loop"] for trial in trials]
    rows = {"dqn": found, "best constant": [results["best_constant"] for results in found]}
    intervals = []
    print(f"{'pendulum':<14} return [95% over {len(trials)} seeds]  episodes that reach `accepted`")
    for name, seeds in rows.items():
        returns = [results["mean_return"] for results in seeds]
        low, high = interval(returns)
        intervals.append((low, high))
        accepted = mean(results["probability"] for results in seeds)
        print(f"{name:<14} {mean(returns):6.1f} [{low:6.1f}, {high:6.1f}]     {accepted:.1%}")
    return 0 if intervals[0][0] > intervals[1][1] else 1


if __name__ == "__main__":
    sys.exit(main())
