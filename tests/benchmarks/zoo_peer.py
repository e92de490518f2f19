"""Trains Stable-Baselines3's DQN with RL Zoo's settings and prints one JSON line a run."""

import argparse
import json
import time
from typing import Any

import gymnasium
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

COLUMNS = (
    "learning_rate batch_size buffer_size learning_starts gamma target_update_interval "
    "train_freq gradient_steps exploration_fraction exploration_final_eps"
)
ZOO = {
    "CartPole-v1": (50_000, (2.3e-3, 64, 100_000, 1000, 0.99, 10, 256, 128, 0.16, 0.04)),
    "Acrobot-v1": (100_000, (6.3e-4, 128, 50_000, 0, 0.99, 250, 4, 4, 0.12, 0.1)),
    "MountainCar-v0": (120_000, (4e-3, 128, 10_000, 1000, 0.98, 600, 16, 8, 0.2, 0.07)),
}
EVALUATION_EPISODES = 20


def train(environment: str, seed: int) -> dict[str, Any]:
    steps, row = ZOO[environment]
    settings: dict[str, Any] = dict(zip(COLUMNS.split(), row, strict=True))
    model = DQN(
        "MlpPolicy",
        environment,
        policy_kwargs={"net_arch": [256, 256]},
        seed=seed,
        device="cpu",
        **settings,
    )
    started = time.process_time()
    model.learn(steps)
    seconds = time.process_time() - started
    judge: Monitor[Any, Any] = Monitor(gymnasium.make(environment))
    judge.reset(seed=seed)
    score, _ = evaluate_policy(model, judge, n_eval_episodes=EVALUATION_EPISODES)
    return {"environment": environment, "seed": seed, "score": score, "cpu_seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--environments", nargs="+", choices=ZOO, default=list(ZOO))
    parser.add_argument("--seeds", nargs="+", type=int, default=list(range(10)))
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    for environment in arguments.environments:
        for seed in arguments.seeds:
            print(json.dumps(train(environment, seed)), flush=True)


if __name__ == "__main__":
    main()
