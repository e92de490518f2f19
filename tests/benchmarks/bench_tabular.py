"""tabular-q on Example 1, as a whole process with its files written, beside one inlined loop."""

from statistics import median

from harness import ROOT, measure, run_qloom

MODEL = ROOT / "configs/models/example1.csv"
INLINED = ROOT / "build/tests/benchmarks/inlined-q"
STEPS = 20_000_000
REPEATS = 3
RATES = {"visits^-0.6": (1, 0.6), "0.1": (0.1, 0)}


def main() -> None:
    print(f"{'rate':12}{'qloom':>8}{'inlined':>9}{'ratio':>7}  (million steps a CPU second)")
    for name, (rate, decay) in RATES.items():
        experiment = f"""
environment: {{plugin: pfsm, model: "{MODEL}", target: X3}}
learner: {{plugin: tabular-q, learning_rate: {rate}, visit_decay: {decay}}}
train: {{steps: {STEPS}, max_episode_steps: 100}}
"""
        command = [str(word) for word in (INLINED, MODEL, STEPS, rate, decay)]
        ours = median(run_qloom(experiment).cpu_seconds for _ in range(REPEATS))
        theirs = median(float(measure(command).output.split()[0]) for _ in range(REPEATS))
        print(f"{name:12}{STEPS / ours / 1e6:8.1f}{STEPS / theirs / 1e6:9.1f}{theirs / ours:7.2f}")


if __name__ == "__main__":
    main()
