# Tune a low-pass filter to 1 kHz and Q = 0.7071 from any choice of parts.
# The automaton follows the stages of the design.
environment: circuit-design
learner: {plugin: tabular-q, discount: 0.95}
train: {steps: 1000000}
evaluate: {episodes: 300, every: 100000}
analyses:
  closed-loop: {}
  preference:
    automaton:
      start: initial-configuration
      transitions:
        initial-configuration: {near: parameter-tuning, in-spec: validation, accepted: finished}
        parameter-tuning: {in-spec: validation, accepted: finished}
        validation: {near: parameter-tuning, far: parameter-tuning, accepted: finished}
    prefer: [[finished], [validation], [parameter-tuning], [initial-configuration]]
    horizon: 10
    exploit: 1 # Judges the learned policy. Without this line, it finds the best one.
seeds: 10
