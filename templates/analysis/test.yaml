# A learned controller needs at most 4 steps, so no return is below 0.7.
plugin_path: [.]
environment: {plugin: taxi-grid, size: 3, walls: 0, step_reward: -0.1}
learner: tabular-q
train: {steps: 5000, max_episode_steps: 50}
analyses:
  my-plugin: {require: 0.69}
seeds: 3
