# How far a fixed budget of steps goes as a random machine grows.
# Some actions are not legal, and only one holds the target.
environment:
  plugin: pfsm
  random: {states: 50, actions: 4, legal: 0.7, holding: 1}
learner: tabular-q
train: {steps: 200000, max_episode_steps: 200}
evaluate: {every: 10000}
analyses:
  stabilizability: {require: almost-sure}
  closed-loop: {}
seeds: 5
sweep:
  environment.random.states: [50, 200, 800, 3200]
report: {metric: evaluation.gap}
