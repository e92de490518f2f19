# How near Q-learning comes to the optimum in my-plugin, and in a grid.
plugin_path: [.]
environment: {plugin: taxi-grid, size: 5, walls: 0.15, slip: 0.1, step_reward: -0.01}
learner: tabular-q
train: {steps: 2000, max_episode_steps: 100}
evaluate: {every: 100}
seeds: 10
ablate:
  my-plugin: {environment: my-plugin}
report: {metric: evaluation.gap}
