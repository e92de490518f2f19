"""`method: auto` beside SciPy's milp, and on a grid that no solver could take.

All times are CPU seconds. SciPy's cover building its sparse matrices and solving, in a Python that
is already running. qloom's `process` is all of `qloom run`, from start to report. Its `analysis`
is what one more copy of the analysis adds to that: the product, the solution and its files.
"""

import json
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from harness import run_qloom
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

SIZE, HORIZON, COPIES = 10, 50, 21
CELLS = SIZE * SIZE
GOAL = CELLS - 1
Vector = NDArray[np.float64]


class Grid:
    """One random grid, as qloom's settings and as matrices."""

    def __init__(self, slip: float) -> None:
        rng = np.random.default_rng(0)
        pairs = [(cell, cell + 1) for cell in range(CELLS) if cell % SIZE < SIZE - 1]
        pairs += [(cell, cell + SIZE) for cell in range(CELLS - SIZE)]
        walls = [pair for pair in pairs if rng.random() < 0.2]
        unexplored = rng.choice(GOAL, 15, replace=False).tolist()
        self.settings = {"plugin": "taxi-grid", "size": SIZE, "slip": slip}
        self.settings |= {"walls": walls, "unexplored": unexplored}
        self.unexplored = np.isin(np.arange(CELLS), unexplored).astype(float)
        self.start = np.append(np.full(GOAL, 1 / GOAL), 0)
        doors = set(pairs) - set(walls)
        moves = np.zeros((CELLS, 4, CELLS))
        for cell in range(CELLS):
            for action, step in enumerate((-SIZE, SIZE, -1, 1)):
                is_open = cell != GOAL and (min(cell, cell + step), max(cell, cell + step)) in doors
                moves[cell, action, cell + step * is_open] = 1
        sideways = moves[:, [2, 2, 0, 0]] + moves[:, [3, 3, 1, 1]]
        self.moves = (1 - slip) * moves + slip / 2 * sideways


def solve_with_scipy(moves: Any, start: Vector, preferred: Vector) -> float:
    """The paper's program for `preferred` over all other states. `moves` is choices by states."""
    actions = moves.shape[0] // CELLS
    leaving = sparse.kron(sparse.eye(CELLS), np.ones((1, actions)))
    flow = sparse.kron(sparse.eye(HORIZON + 1), leaving, format="csr")
    flow -= sparse.kron(sparse.eye(HORIZON + 1, k=-1), moves.T, format="csr")
    top, rest = np.zeros((2, flow.shape[1]))
    top[-moves.shape[0] :] = np.repeat(preferred, actions)
    rest[-moves.shape[0] :] = np.repeat(1 - preferred, actions)
    chain = sparse.csr_matrix(np.array([0 * top, -top, rest - top]))
    rows = sparse.bmat([[flow, None], [chain, np.array([[1, -1], [1, 0], [0, 1]])]], format="csr")
    sides = np.append(start, np.zeros(HORIZON * CELLS))
    rule = LinearConstraint(rows, np.append(sides, [-np.inf] * 3), np.append(sides, [0, 0, 1]))
    zeros = 0 * top
    solved = milp(
        np.append(zeros, [-1, 0]),
        constraints=rule,
        integrality=np.append(zeros, [0, 1]),
        bounds=Bounds(0, 1),
    )
    return float(-solved.fun)


def scipy_curve(grid: Grid) -> float:
    """The last of 101 points at which v_ps is ahead. It does not bisect, as qloom does."""
    absorbing = np.where(grid.unexplored[:, None, None], np.eye(CELLS)[:, None], grid.moves)
    last = 0.0
    for exploit in np.linspace(0, 1, 101):
        chances = exploit * np.eye(4)[0] + (1 - exploit) / 4
        v_ps = solve_with_scipy(sparse.csr_matrix(chances @ absorbing), grid.start, grid.unexplored)
        v_gs = (grid.start @ np.linalg.matrix_power(chances @ grid.moves, HORIZON))[GOAL]
        last = exploit if v_ps > v_gs else last
    return last


def time_qloom(grid: Grid, analysis: dict[str, Any]) -> tuple[float, float, dict[str, Any]]:
    def timed(copies: int) -> tuple[float, dict[str, Any]]:
        analyses = {f"copy{i}": analysis | {"horizon": HORIZON} for i in range(copies)}
        text = json.dumps({"environment": grid.settings, "analyses": analyses})
        runs = [run_qloom(text) for _ in range(7)]
        seconds = statistics.median(run.cpu_seconds for run in runs)
        return seconds, runs[0].trials[0]["analyses"]["copy0"]

    process, result = timed(1)
    return process, (timed(COPIES)[0] - process) / (COPIES - 1), result


def compare(
    name: str, peer: Callable[[], float], ours: tuple[float, float, dict[str, Any]]
) -> None:
    started = time.process_time()
    expected = peer()
    seconds = time.process_time() - started
    process, analysis, result = ours
    found, tolerance = (result["value"], 1e-4) if "value" in result else (result["exploit"], 0.01)
    assert abs(found - expected) <= tolerance, (name, found, expected)
    print(
        f"{name:<32}{seconds:>8.2f}{process:>9.4f}{seconds / process:>7.0f}"
        f"{analysis:>10.4f}{seconds / analysis:>7.0f}"
    )


def compare_on_grid(slip: float, policy: str) -> None:
    grid = Grid(slip)
    curve = {"plugin": "tradeoff", "policy": policy}
    compare(f"101-point curve, slip {slip}", lambda: scipy_curve(grid), time_qloom(grid, curve))
    moves = sparse.csr_matrix(grid.moves.reshape(-1, CELLS))
    compare(
        f"four actions, slip {slip}",
        lambda: solve_with_scipy(moves, grid.start, grid.unexplored),
        time_qloom(grid, {"plugin": "preference", "prefer": ["unexplored", "others"]}),
    )


def time_large_grid(name: str, slip: float, prefer: list[Any]) -> None:
    grid = {"plugin": "taxi-grid", "size": 300, "slip": slip, "layout_seed": 0}
    analyses = {"preference": {"horizon": 600, "prefer": prefer}}
    run = run_qloom(json.dumps({"environment": grid, "analyses": analyses}))
    result = run.trials[0]["analyses"]["preference"]
    print(
        f"{name:<32}{run.cpu_seconds:>8.2f}{run.peak_bytes / 1e6:>9.0f}"
        f"{result['passes']:>7}{result['value']:>10.6f}"
    )


def main() -> None:
    print(
        f"{'10x10, T = 50':<32}{'SciPy':>8}{'process':>9}{'ratio':>7}{'analysis':>10}{'ratio':>7}"
    )
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as always_up:
        always_up.write("state,action\n" + "".join(f"{cell},up\n" for cell in range(CELLS)))
        always_up.flush()
        for slip in (0.0, 0.2):
            compare_on_grid(slip, always_up.name)
    print(f"\n{'300x300, T = 600':<32}{'seconds':>8}{'MB':>9}{'passes':>7}{'value':>10}")
    time_large_grid("one plan is best, slip 0.2", 0.2, ["unexplored", "others"])
    # Those who set out for the goal and fail end on these cells, so the preference binds.
    on_the_way = [cell for cell in range(300 * 300 - 1) if sum(divmod(cell, 300)) >= 150]
    time_large_grid("the preference binds, slip 0.5", 0.5, ["goal", on_the_way])


if __name__ == "__main__":
    main()
