# The goal of my-plugin can be reached, and Q-learning finds the way.
plugin_path: [.]
environment: my-plugin
learner: tabular-q
train: {steps: 5000, max_episode_steps: 50}
analyses:
  closed-loop: {require: almost-sure}
seeds: 3
