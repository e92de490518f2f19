"""The works that bench_dqn.py times, and their environments for NumPy and JAX alike."""

import csv
import itertools
import re
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from harness import ROOT

EXAMPLE1 = ROOT / "configs/models/example1.csv"
WIDE40 = ROOT / "configs/models/networks/wide40.bn"
WIDE40_TARGET = "00110011"
DISCOUNT = 0.99
MAX_GRAD_NORM = 10
TIME_LIMIT = 500


@dataclass(frozen=True)
class Work:
    """Adam on the Huber loss, with epsilon falling from 1."""

    environment: str
    steps: int
    hidden: tuple[int, int] = (64, 64)
    learning_rate: float = 1e-3
    batch_size: int = 128
    capacity: int = 10_000
    learning_starts: int = 128
    target_update: int = 100
    train_every: int = 1
    updates: int = 1
    epsilon_over: float = 0.5
    epsilon_to: float = 0.05

    def scaled(self, factor: float) -> "Work":
        return replace(self, steps=round(self.steps * factor))


WORKS = {
    "example1": Work("example1", 4000),
    # RL Zoo's settings, for a fifth of its steps.
    "cartpole-256": Work(
        "cart-pole", 10_240, (256, 256), 2.3e-3, 64, 100_000, 1000, 10, 256, 128, 0.16, 0.04
    ),
    # CleanRL's settings, with an earlier start.
    "cartpole-120": Work("cart-pole", 20_000, (120, 84), 2.5e-4, 128, 10_000, 1000, 500, 10),
    "wide40": Work("wide40", 4000, capacity=100_000),
}


class World(Protocol):
    """Pure functions over `xp`, an array module. `luck` is `draws` numbers in [0, 1)."""

    features: int
    actions: int
    draws: int

    def start(self, luck: Any) -> Any: ...
    def step(self, state: Any, action: Any, luck: Any) -> tuple[Any, Any, Any]: ...
    def observe(self, state: Any) -> Any: ...


class Example1:
    features, actions, draws = 20, 3, 1
    target = 2

    def __init__(self, xp: Any) -> None:
        chances = np.zeros((self.features, self.actions, self.features), np.float32)
        with open(EXAMPLE1, encoding="utf-8") as table:
            for row in csv.DictReader(table):
                cell = tuple(int(row[column][1:]) - 1 for column in ("state", "action", "next"))
                chances[cell] = float(row["probability"])
        self.xp = xp
        self.bounds = xp.asarray(chances.cumsum(axis=2)[:, :, :-1])
        self.one_hot = xp.eye(self.features, dtype=xp.float32)

    def start(self, luck: Any) -> Any:
        state = (luck[0] * (self.features - 1)).astype(self.xp.int32)
        return state + (state >= self.target)

    def step(self, state: Any, action: Any, luck: Any) -> tuple[Any, Any, Any]:
        state = (self.bounds[state, action] <= luck[0]).sum()
        return state, 1.1 * (state == self.target) - 0.1, state == self.target

    def observe(self, state: Any) -> Any:
        return self.one_hot[state]


class Wide40:
    """Each node has two rules, the same one twice if need be, as truth tables of three names."""

    features, actions, draws = 40, 4, 40

    def __init__(self, xp: Any) -> None:
        rules: dict[str, list[tuple[str, float]]] = {}
        for line in WIDE40.read_text(encoding="utf-8").splitlines()[1:]:
            if not line.startswith("#"):
                node, rule, chance = line.split(",")
                rules.setdefault(node, []).append((rule, float(chance)))
        names = [*rules, "u1", "u2"]
        reads = np.zeros((self.features, 2, 3), np.int32)
        tables = np.zeros((self.features, 2, 8), np.int32)
        for (row, listed), which in itertools.product(enumerate(rules.values()), (0, -1)):
            read = re.findall(r"\w+", listed[which][0])
            reads[row, which, : len(read)] = [names.index(name) for name in read]
            values = {name: (np.arange(8) >> bit) & 1 == 1 for bit, name in enumerate(read)}
            tables[row, which] = eval(listed[which][0].strip().replace("!", "~"), values)
        self.xp = xp
        self.reads, self.tables = xp.asarray(reads), xp.asarray(tables)
        self.first_chance = xp.asarray([listed[0][1] for listed in rules.values()])
        self.target = xp.asarray([int(bit) for bit in WIDE40_TARGET])
        self.nodes, self.places = xp.arange(self.features), xp.asarray([1, 2, 4])

    def start(self, luck: Any) -> Any:
        return (luck < 0.5).astype(self.xp.int32)

    def step(self, state: Any, action: Any, luck: Any) -> tuple[Any, Any, Any]:
        values = self.xp.concatenate([state, self.xp.asarray([action >> 1, action & 1])])
        which = (luck >= self.first_chance).astype(self.xp.int32)
        state = self.tables[self.nodes, which, values[self.reads[self.nodes, which]] @ self.places]
        done = (state[: len(WIDE40_TARGET)] == self.target).all()
        return state, 1.1 * done - 0.1, done

    def observe(self, state: Any) -> Any:
        return state.astype(self.xp.float32)


class CartPole:
    """The equations of Barto, Sutton and Anderson (1983), with Gymnasium's constants."""

    features, actions, draws = 4, 2, 4

    def __init__(self, xp: Any) -> None:
        self.xp = xp

    def start(self, luck: Any) -> Any:
        return 0.1 * luck - 0.05

    def step(self, state: Any, action: Any, luck: Any) -> tuple[Any, Any, Any]:
        _, speed, angle, spin = state
        sine, cosine = self.xp.sin(angle), self.xp.cos(angle)
        push = (20 * action - 10 + 0.05 * spin**2 * sine) / 1.1
        turn = (9.8 * sine - cosine * push) / (0.5 * (4 / 3 - cosine**2 / 11))
        state = state + 0.02 * self.xp.asarray([speed, push - turn * cosine / 22, spin, turn])
        return state, 1.0, (abs(state[0]) > 2.4) | (abs(state[2]) > np.pi / 15)

    def observe(self, state: Any) -> Any:
        return state.astype(self.xp.float32)


def make_world(name: str, xp: Any) -> World:
    worlds: dict[str, Any] = {"example1": Example1, "wide40": Wide40, "cart-pole": CartPole}
    world: World = worlds[name](xp)
    return world
