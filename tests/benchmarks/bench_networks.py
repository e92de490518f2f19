"""Published Boolean networks: their reference answers, the hard ones, and attractors beside AEON.

Usage: bench_networks.py [reference] [hard] [attractors]
"""

import csv
import json
import math
import re
import resource
import signal
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import PROGRAM, ROOT, measure, run_qloom

FOLDER = ROOT.parent / "shared" / "data" / "outside" / "networks"
HARD = ["002", "051", "083", "204", "209", "234", "251", "283", "285"]
PEER_SECONDS = 20


def environment(model: Path, **settings: Any) -> dict[str, Any]:
    return {"plugin": "boolean-network", "model": str(model), "fixed": {"*": 0}, **settings}


def analyse(analysis: str, network: dict[str, Any]) -> tuple[dict[str, Any], float]:
    """The results, and the CPU seconds of the whole command."""
    run = run_qloom(json.dumps({"environment": network, "analyses": {analysis: {}}}))
    return run.trials[0]["analyses"][analysis], run.cpu_seconds


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def check_reference() -> None:
    with (FOLDER / "reference.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    seconds = []
    for row in rows:
        for model in sorted(FOLDER.glob(row["model"].replace("bnet", "*"))):
            steered = environment(model, inputs=row["inputs"].split(","), target=row["target"])
            found, spent = analyse("stabilizability", steered)
            ranks = found["all_states"]
            assert float(ranks["rho"]) == float(row["rho"]), model
            assert math.isclose(ranks["finite_time_share"], float(row["finite_time_share"])), model
            counts, _ = analyse("attractors", environment(model, update="asynchronous"))
            assert counts["count"] == int(row["attractors"]), model
            assert counts["steady_states"] == int(row["steady_states"]), model
            seconds.append(spent)
    print(
        f"All {len(rows)} rows agree, from {len(seconds)} files. stabilizability takes a median of "
        f"{statistics.median(seconds):.3f} s, and at most {max(seconds):.1f} s."
    )


def first_attractor(network: dict[str, Any]) -> str:
    """A steady state under some input, if there is one."""
    quick = network | {"update": "asynchronous", "bdd_budget": 2e7}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "experiment.yaml")
        file.write_text(json.dumps({"environment": quick, "analyses": {"attractors": {}}}))
        trial = measure([PROGRAM, "run", file, "--json", "--out", f"{folder}/study"]).trials[0]
        with Path(trial["dir"], "attractors.csv").open(encoding="utf-8") as table:
            return next(csv.DictReader(table))["pattern"]


def decide_hard() -> None:
    """As in the reference, the first three names without a rule are the controls."""
    print("| Network | Nodes | Finite time | rho | Share | CPU s |\n|---|---|---|---|---|---|")
    for name in HARD:
        model = FOLDER / f"{name}.bnet"
        text = model.read_text(encoding="utf-8")
        ruleless = set(re.findall(r"v_\w+", text)) - set(re.findall(r"(?m)^(v_\w+),", text))
        network = environment(model, inputs=sorted(ruleless)[:3])
        target = first_attractor(network)
        found, seconds = analyse("stabilizability", network | {"target": target})
        cells = [found[result] for result in ["finite_time", "rho", "finite_time_share"]]
        print_row(name, len(target), *cells, f"{seconds:.1f}")


def own_cpu_seconds() -> float:
    """Under a limit on CPU time, `time.process_time` moves only in whole ticks."""
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def aeon_attractors(model: str) -> None:
    """Prints the attractors' sizes, and the CPU seconds after Python and AEON have loaded."""
    import biodivine_aeon as aeon

    resource.setrlimit(resource.RLIMIT_CPU, (PEER_SECONDS, PEER_SECONDS))
    started = own_cpu_seconds()
    network = aeon.BooleanNetwork.from_file(model)
    for name in network.implicit_parameters():
        network.set_update_function(name, "false")
    network = network.infer_valid_graph().inline_constants(infer_constants=True, repair_graph=True)
    sizes = [1]
    if network.variable_count() > 0:
        found = aeon.Attractors.attractors(aeon.AsynchronousGraph(network))
        sizes = [attractor.cardinality() for attractor in found]
    print(json.dumps({"sizes": sizes, "seconds": own_cpu_seconds() - started}))


def race_attractors() -> None:
    print("| Network | Attractors | qloom s | AEON s | without loading |\n|---|---|---|---|---|")
    ratios: list[tuple[float, float]] = []
    solved = {"qloom": 0, "AEON": 0}
    models = sorted(FOLDER.glob("*.bnet"))
    for model in models:
        found, seconds = analyse("attractors", environment(model, update="asynchronous"))
        peer = measure([sys.executable, __file__, "aeon", model], (0, -signal.SIGKILL))
        theirs = json.loads(peer.output) if peer.output else None
        solved["qloom"] += found["count"] != "unknown"
        solved["AEON"] += theirs is not None
        if theirs and found["count"] != "unknown":
            assert found["count"] == len(theirs["sizes"]), model
            assert found["steady_states"] == theirs["sizes"].count(1), model
            ratios.append((peer.cpu_seconds / seconds, theirs["seconds"] / seconds))
        times = [f"{peer.cpu_seconds:.3f}", f"{theirs['seconds']:.3f}"] if theirs else ["-", "-"]
        print_row(model.stem, found["count"], f"{seconds:.3f}", *times)
    whole, loaded = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
    print(
        f"Solved of {len(models)}: {solved}. On the {len(ratios)} that both solve, qloom's whole "
        f"command is {whole:.1f}x as fast as AEON's, and {loaded:.1f}x as fast as AEON once loaded."
    )


if __name__ == "__main__":
    parts = {"reference": check_reference, "hard": decide_hard, "attractors": race_attractors}
    if sys.argv[1:2] == ["aeon"]:
        aeon_attractors(sys.argv[2])
    elif not FOLDER.is_dir():
        print("The published networks are absent, so there is nothing to measure.")
    else:
        for part in sys.argv[1:] or parts:
            parts[part]()
