# Tune a low-pass filter to 1 kHz and Q = 0.7071 from any choice of parts. The automaton follows the
# stages of the design.
environment: circuit-design
learner: {plugin: tabular-q, discount: 0.95}
train: {steps: 1000000}
evaluate: {episodes: 300, every: 100000}
analyses:
  closed-loop: {}
seeds: 10
