# A robot keeps three components working. The automaton follows its two modes.
environment: power-grid
learner: {plugin: tabular-q, discount: 0.95}
train: {steps: 1000000}
evaluate: {episodes: 300, every: 100000}
analyses:
  closed-loop: {}
seeds: 10
