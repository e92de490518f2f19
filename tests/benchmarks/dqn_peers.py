"""Times one peer's DQN on one thread, and prints each work's CPU seconds as JSON."""

import argparse
import json
import os
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from dqn_works import DISCOUNT, TIME_LIMIT, WORKS, Work, make_world


class Environment(gymnasium.Env[Any, Any]):
    def __init__(self, name: str) -> None:
        self.world = make_world(name, np)
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (self.world.features,))
        self.action_space = gymnasium.spaces.Discrete(self.world.actions)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = self.world.start(self.np_random.random(self.world.draws))
        return self.world.observe(self.state), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        luck = self.np_random.random(self.world.draws)
        self.state, reward, done = self.world.step(self.state, action, luck)
        return self.world.observe(self.state), float(reward), bool(done), False, {}


def timed(action: Callable[..., Any], *arguments: Any) -> float:
    started = time.process_time()
    action(*arguments)
    return time.process_time() - started


def time_baselines(algorithm: Any, work: Work, repeats: int) -> list[float]:
    """Stable-Baselines3 and SBX share their interface."""
    model = algorithm(
        "MlpPolicy",
        gymnasium.wrappers.TimeLimit(Environment(work.environment), TIME_LIMIT),
        learning_rate=work.learning_rate,
        buffer_size=work.capacity,
        learning_starts=work.learning_starts,
        batch_size=work.batch_size,
        gamma=DISCOUNT,
        train_freq=work.train_every,
        gradient_steps=work.updates,
        target_update_interval=work.target_update,
        exploration_fraction=work.epsilon_over,
        exploration_final_eps=work.epsilon_to,
        policy_kwargs={"net_arch": list(work.hidden)},
        seed=0,
        device="cpu",
    )
    model.learn(work.learning_starts + max(2 * work.train_every, 100))  # Compiles and warms up.
    return [timed(model.learn, work.steps) for _ in range(repeats)]


def time_peer(peer: str, work: Work, repeats: int) -> list[float]:
    # Imported here, after this process has been tied to one core.
    if peer == "jax":
        from dqn_scan_peer import compiled

        train = compiled(work)
        return [timed(train, seed) for seed in range(repeats)]

    import torch

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    if peer == "sb3":
        import stable_baselines3

        return time_baselines(stable_baselines3.DQN, work, repeats)

    import sbx

    # SBX gives both layers the first one's width.
    return time_baselines(sbx.DQN, work, repeats) if len(set(work.hidden)) == 1 else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["sb3", "sbx", "jax"])
    parser.add_argument("works", nargs="+", choices=WORKS)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"
    seconds = {}
    for name in arguments.works:
        work = WORKS[name].scaled(arguments.scale)
        seconds[name] = time_peer(arguments.peer, work, arguments.repeats)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
