# What the experiments of `qloom plugin check` share: they are short, and evaluate on the way.
train: {steps: 1500, max_episode_steps: 40}
evaluate: {episodes: 3, every: 700}
