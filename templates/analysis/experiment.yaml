# my-plugin's simulated spread beside closed-loop's exact figures, early and late in training.
plugin_path: [.]
environment: {plugin: taxi-grid, size: 5, walls: 0.15, slip: 0.1, step_reward: -0.01}
learner: tabular-q
train: {steps: 20000, max_episode_steps: 100}
analyses: [my-plugin, closed-loop]
seeds: 10
ablate:
  early: {train.steps: 1000}
report: {metric: analyses.my-plugin.worst}
