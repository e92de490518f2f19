"""Answers the questions of the Quantitative Verification Benchmark Set, beside Storm.

usage: bench_programs.py [values|speed|simulation|learning|no-model ...] [--language prism|jani]
                         [--family NAME ...] [--seeds N] [--set KEY=VALUE ...]

QLOOM_QVBS names a folder with the set's files and a table `reference.tsv` of their values.
"""

import argparse
import csv
import json
import os
import random
import statistics
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ROOT, Measured, measure, run_qloom
from storm_race import race

FOLDER = Path(os.environ.get("QLOOM_QVBS", ROOT.parent / "shared/data/outside/qvbs"))
MAX_STATES = 2_000_000
SOUND_METHODS = ["TOPOLOGICAL", "OPTIMISTIC_VALUE_ITERATION", "INTERVAL_ITERATION"]
# Storm's solver is stopped at this multiple of qloom's whole time, or after a second.
PATIENCE = 4.0


@dataclass(frozen=True)
class Instance:
    model: str
    properties: str
    constants: str
    goal: str
    states: int = 0
    value: float = 0

    @property
    def family(self) -> str:
        return self.model.split("/")[0]

    def __str__(self) -> str:
        return f"{Path(self.model).name} {self.constants} {self.goal}"

    def experiment(self, **more: Any) -> str:
        environment = {"model": str(FOLDER / self.model), "constants": self.constants}
        if self.properties:
            environment |= {"plugin": "prism", "properties": str(FOLDER / self.properties)}
        return json.dumps(
            {"environment": {"plugin": "jani"} | environment, "goal": self.goal} | more
        )

    def solve(self) -> tuple[float, Measured]:
        run = run_qloom(self.experiment(analyses={"optimal-control": {}}))
        return float(run.trials[0]["analyses"]["optimal-control"]["value"]), run


LEARNED = [
    Instance(
        "resource-gathering/resource-gathering.pm",
        "resource-gathering/resource-gathering.prctl",
        "GOLD_TO_COLLECT=15,GEM_TO_COLLECT=15",
        "expsteps",
    ),
    Instance("csma/csma.2-4.prism", "csma/csma.props", "", "time_min"),
    Instance("wlan/wlan.2.prism", "wlan/wlan.props", "COL=0", "cost_min"),
    Instance(
        "firewire/firewire.false.prism", "firewire/firewire.false.props", "delay=3", "time_min"
    ),
    Instance("consensus/consensus.4.prism", "consensus/consensus.props", "K=2", "steps_min"),
    Instance("pacman/pacman.nm", "pacman/pacman.props", "MAXSTEPS=15", "crash"),
    Instance("elevators/elevators.a-3-3.jani", "", "", "goal"),
    Instance("tireworld/tireworld.17.jani", "", "", "goal"),
    Instance("exploding-blocksworld/exploding-blocksworld.5.jani", "", "", "goal"),
]


def published(language: str | None) -> Iterator[Instance]:
    """With no language, from the PRISM file where there is one."""
    with open(FOLDER / "reference.tsv", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            read = language or ("prism" if row["prism"] else "jani")
            if row[read] and int(row["states"]) <= MAX_STATES:
                properties = row["properties"] if read == "prism" else ""
                known = int(row["states"]), float(json.loads(row["value"]))
                yield Instance(row[read], properties, row["constants"], row["property"], *known)


def largest(instances: list[Instance]) -> list[Instance]:
    """Of each family's largest instance, the first question whose answer is not just 0 or 1."""
    ranked = sorted(instances, key=lambda one: (-one.states, one.value in (0, 1)))
    families = sorted({one.family for one in instances})
    return [next(one for one in ranked if one.family == name) for name in families]


def check_values(instances: list[Instance]) -> bool:
    wrong = 0
    for instance in instances:
        value, run = instance.solve()
        is_right = abs(value - instance.value) <= 1e-6 * abs(instance.value)
        wrong += not is_right
        if not is_right or run.cpu_seconds > 5:
            print(f"{instance}: {value} for {instance.value}, {run.cpu_seconds:.1f} s", flush=True)
    print(f"{len(instances) - wrong} of {len(instances)} values are right to 1e-6.")
    return wrong == 0


def read_with_storm(instance: Instance) -> tuple[Any, Any]:
    import stormpy

    if instance.properties:
        program = stormpy.parse_prism_program(str(FOLDER / instance.model))
        text = (FOLDER / instance.properties).read_text(encoding="utf-8")
        asked = stormpy.parse_properties(text, program, property_filter=[instance.goal])
    else:
        program, asked = stormpy.parse_jani_model(
            FOLDER / instance.model, property_filter=[instance.goal]
        )
    description, (question,) = stormpy.instantiate_constants(program, instance.constants, asked)
    return description, question


def run_storm(instance: Instance, cap: float) -> None:
    """Prints the time to build, then the time of each method that beats the cap."""
    import stormpy

    started = time.process_time()
    description, question = read_with_storm(instance)
    model = stormpy.build_model(description, [question])
    print(json.dumps(time.process_time() - started), flush=True)
    is_chain = model.nr_choices == model.nr_states
    methods = SOUND_METHODS[:1] if is_chain else SOUND_METHODS
    race(model, question, methods, cap, lambda seconds, _method, _result: seconds)


def compare_speed(instances: list[Instance]) -> bool:
    print("From the file to the answer: CPU seconds and peak MB. Storm's start-up is not counted.")
    print(f"{'':68} qloom  Storm builds, solves  ratio   qloom  Storm")
    ratios, is_lean = [], True
    for instance in largest(instances):
        _, ours = instance.solve()
        cap = max(PATIENCE * ours.cpu_seconds, 1)
        arguments = json.dumps([vars(instance), cap])
        storm = measure([sys.executable, __file__, "--storm", arguments])
        building, *finished = (
            float(line) for line in storm.output.splitlines() if line[:1].isdigit()
        )
        solving, over = min(finished, default=cap), " " if finished else ">"
        ratios.append((building + solving) / ours.cpu_seconds)
        is_lean &= ours.peak_bytes <= storm.peak_bytes
        print(
            f"{instance!s:68.68}{ours.cpu_seconds:6.2f} {building:13.2f} {over}{solving:6.2f}"
            f" {over}{ratios[-1]:5.1f} {ours.peak_bytes / 1e6:7.0f} {storm.peak_bytes / 1e6:6.0f}",
            flush=True,
        )
    mean = statistics.geometric_mean(ratios)
    print(f"The ratio is {min(ratios):.1f} at least, and {mean:.1f} in the geometric mean.")
    return is_lean and min(ratios) >= 2 and mean >= 4


def storm_steps_a_second(instance: Instance, steps: int = 20_000) -> float:
    import stormpy.simulator

    simulator = stormpy.simulator.create_simulator(read_with_storm(instance)[0], seed=1)
    draw = random.Random(1)
    simulator.restart()
    started = time.process_time()
    for step in range(1, steps + 1):
        simulator.step(draw.choice(simulator.available_actions()))
        if simulator.is_done() or step % 1000 == 0:
            simulator.restart()
    return steps / (time.process_time() - started)


def compare_simulation(instances: list[Instance], steps: int = 2_000_000) -> bool:
    print("Steps a second under a random policy, with features and rewards.")
    ratios = []
    # Storm's simulator refuses a program with several initial states.
    for instance in largest([one for one in instances if one.family != "herman"]):
        environment = json.dumps(json.loads(instance.experiment())["environment"])
        ours = (
            steps
            / measure(
                [ROOT / "build/tests/benchmarks/random-walk", environment, str(steps)]
            ).cpu_seconds
        )
        storm = storm_steps_a_second(instance)
        ratios.append(ours / storm)
        print(
            f"{instance.family:22} qloom {ours:11,.0f}  Storm {storm:7,.0f} {ratios[-1]:4.0f}x",
            flush=True,
        )
    return min(ratios) >= 100


def check_learning(instances: list[Instance], seeds: int, settings: list[str]) -> bool:
    print("The proved gap of dqn after 500,000 steps, in percent: the median, and each seed.")
    print("Settings:", *settings or ["the defaults"])
    missed = 0
    for instance in instances:
        experiment = instance.experiment(learner="dqn", train={"steps": 500_000}, seeds=seeds)
        best = run_qloom(instance.experiment(analyses={"optimal-control": {}})).trials[0]
        optimum = best["analyses"]["optimal-control"]["value"]
        run = run_qloom(experiment, *settings)
        judged = [trial["evaluation"] for trial in run.trials]
        assert all(one["method"] != "simulation" for one in judged)
        gaps = [100 * abs(float(one["value"]) / optimum - 1) for one in judged]
        missed += statistics.median(gaps) > 1
        print(
            f"{instance.family:22} optimum {optimum:<9.5g}"
            f" {run.cpu_seconds / seeds:5.1f} s {statistics.median(gaps):7.2f}  ",
            *(f"{gap:.2f}" for gap in gaps),
            flush=True,
        )
    return missed <= 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--language", choices=["prism", "jani"])
    parser.add_argument("--family", nargs="+")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--set", nargs="+", default=[])
    options = parser.parse_args()
    if not FOLDER.is_dir():
        print("Skipped: QLOOM_QVBS names no folder with the benchmark set.")
        return 0

    def chosen(instances: Iterable[Instance]) -> list[Instance]:
        return [one for one in instances if not options.family or one.family in options.family]

    languages = [options.language] if options.language else ["prism", "jani"]
    parts = {
        "values": lambda: check_values(
            [one for each in languages for one in chosen(published(each))]
        ),
        "speed": lambda: compare_speed(chosen(published(options.language))),
        "simulation": lambda: compare_simulation(chosen(published("prism"))),
        "learning": lambda: check_learning(chosen(LEARNED), options.seeds, options.set),
        "no-model": lambda: check_learning(
            chosen(LEARNED), options.seeds, ["environment.max_states=0", *options.set]
        ),
    }
    passed = [parts[name]() for name in options.parts or parts]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    if sys.argv[1:2] == ["--storm"]:
        fields, seconds = json.loads(sys.argv[2])
        run_storm(Instance(**fields), seconds)
    else:
        sys.exit(main())
