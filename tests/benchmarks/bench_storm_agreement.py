"""Storm reads qloom's exports, qloom reads Storm's, and the two agree in every state."""

import csv
import json
import math
import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import stormpy
from harness import PROGRAM, measure

MODELS = 100
TOLERANCE = 1e-6

# An analysis's key, its settings, and the same question in Storm's words.
QUESTIONS: list[tuple[str, dict[str, Any], str]] = [
    ("probability", {"objective": "probability"}, 'Pmax=? [F "goal"]'),
    ("bounded", {"objective": "probability", "horizon": 7}, 'Pmax=? [F<=7 "goal"]'),
    ("steps", {"objective": "expected-steps"}, 'Tmin=? [F "goal"]'),
    ("cost", {"objective": "cost"}, 'Rmin=? [F "goal"]'),
]
ANALYSES = {key: {"plugin": "optimal-control", **settings} for key, settings, _ in QUESTIONS}

# What was compared, our values and Storm's.
Comparison = tuple[str, list[float], list[float]]


def run_study(
    folder: Path, environments: list[dict[str, Any]], analyses: dict[str, Any]
) -> list[Path]:
    """One trial's folder for each environment."""
    sweep = [{"plugin": "pfsm", "target": "goal", "task": "reach", **each} for each in environments]
    experiment = folder / "experiment.yaml"
    document = {"environment": sweep[0], "analyses": analyses, "sweep": {"environment": sweep}}
    experiment.write_text(json.dumps(document), encoding="utf-8")
    run = measure([PROGRAM, "run", experiment, "--json", "--jobs", "1", "--out", folder / "study"])
    return [Path(trial["dir"]) for trial in run.trials]


def our_values(trial: Path, key: str) -> list[float]:
    with open(trial / f"{key}.csv", newline="", encoding="utf-8") as table:
        return [float(row["value"]) for row in csv.DictReader(table)]


def storm_values(model: Any, formula: str) -> list[float]:
    environment = stormpy.environments.sound()
    precision = stormpy.Rational("1/1000000000")
    environment.solver().min_max().precision = precision
    environment.solver().native().precision = precision
    (question,) = stormpy.parse_properties(formula)
    result = stormpy.model_checking(model, question, environment=environment)
    return [float(result.get_value(state)) for state in range(model.nr_states)]


def random_shape(seed: int) -> dict[str, Any]:
    draw = random.Random(seed)
    return {
        "seed": seed,
        "states": draw.randint(8, 200),
        "actions": draw.randint(1, 5),
        "successors": draw.randint(1, 4),
        "legal": draw.choice([0.3, 0.7, 1]),
        "traps": draw.choice([0, 0, 1, 4]),
        "costs": True,
    }


def storm_reads_ours(folder: Path) -> Iterator[Comparison]:
    exports = {
        "export": {"format": ["drn", "storm"]},
        "loop": {"plugin": "export", "format": "drn", "closed_loop": True, "policy": "cost"},
    }
    environments = [{"random": random_shape(seed)} for seed in range(MODELS)]
    for trial in run_study(folder, environments, ANALYSES | exports):
        models = {
            "our DRN": stormpy.build_model_from_drn(trial / "export.drn"),
            "our explicit files": stormpy.build_model_from_explicit(
                trial / "export-storm.tra",
                trial / "export-storm.lab",
                transition_rewards=trial / "export-storm.trans.rew",
            ),
        }
        for source, model in models.items():
            for key, _, formula in QUESTIONS:
                yield f"{source}, {key}", our_values(trial, key), storm_values(model, formula)
        loop = stormpy.build_model_from_drn(trial / "loop.drn")
        attained = storm_values(loop, 'R=? [F "goal"]')
        yield "our closed loop, cost", our_values(trial, "cost"), attained


def random_program(seed: int) -> str:
    """A PRISM program with repeated and missing action names, free moves and deadlocks."""
    draw = random.Random(seed)
    size = draw.randint(5, 60)
    lines = ["mdp", "module machine", f"s : [0..{size + 1}] init 0;"]
    for state in range(size):
        for choice in range(draw.randint(1, 3)):
            outcomes = draw.sample(range(size + 2), draw.randint(1, 3))
            outcomes += [state + 1] if choice == 0 else []
            weights = [draw.randint(1, 9) for _ in outcomes]
            moves = " + ".join(
                f"{weight}/{sum(weights)} : (s'={outcome})"
                for weight, outcome in zip(weights, outcomes, strict=True)
            )
            lines.append(f"[{draw.choice(['', 'a', 'b']) if state else 'a'}] s={state} -> {moves};")
    lines += ["endmodule", f'label "goal" = s={size};']
    lines += ['rewards "effort"', "[a] true : 2/3;", "mod(s, 3)=0 : 1.5;", "endrewards"]
    return "\n".join(lines)


def we_read_storms(folder: Path) -> Iterator[Comparison]:
    options = stormpy.BuilderOptions(build_full=True)
    options.set_build_choice_labels(True)
    options.set_build_state_valuations(True)
    models, environments = [], []
    for seed in range(MODELS):
        source, exported = folder / f"{seed}.nm", folder / f"{seed}.drn"
        source.write_text(random_program(seed), encoding="utf-8")
        program = stormpy.parse_prism_program(source)
        models.append(stormpy.build_model(program, options=options))
        exact = stormpy.build_model[stormpy.Rational](program, options=options)
        stormpy.io.export_to_drn(exact if seed % 2 else models[-1], exported)
        environments.append({"model": str(exported)})
    for model, trial in zip(models, run_study(folder, environments, ANALYSES), strict=True):
        for key, _, formula in QUESTIONS:
            yield f"Storm's DRN, {key}", our_values(trial, key), storm_values(model, formula)


def relative_difference(ours: float, theirs: float) -> float:
    if ours == theirs:
        return 0
    if not (math.isfinite(ours) and math.isfinite(theirs)):
        return math.inf
    return abs(ours - theirs) / max(abs(ours), abs(theirs))


def main() -> int:
    differences: dict[str, list[float]] = defaultdict(list)
    informative: dict[str, int] = defaultdict(int)
    for direction in (storm_reads_ours, we_read_storms):
        with tempfile.TemporaryDirectory() as folder:
            for name, ours, theirs in direction(Path(folder)):
                differences[name] += [
                    relative_difference(*p) for p in zip(ours, theirs, strict=True)
                ]
                informative[name] += sum(value not in (0, 1, math.inf) for value in theirs)
    print(f"{MODELS} models each way{'states':>22}{'not 0, 1, inf':>15}{'largest difference':>20}")
    for name, found in differences.items():
        print(f"{name:34}{len(found):7}{informative[name]:15}{max(found):20.1e}")
    return int(max(map(max, differences.values())) > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
