# Raise accuracy and precision from 50 and 40. The automaton follows the stages of calibration.
environment: sensor-calibration
learner: {plugin: tabular-q, discount: 0.95}
train: {steps: 500000}
evaluate: {episodes: 300, every: 50000}
analyses:
  closed-loop: {}
seeds: 10
