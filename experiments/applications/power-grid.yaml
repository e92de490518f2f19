# A robot patrols a power grid and keeps three components working.
# The automaton follows its two modes.
environment: power-grid
learner: {plugin: tabular-q, discount: 0.95}
train: {steps: 1000000}
evaluate: {episodes: 300, every: 100000}
analyses:
  closed-loop: {}
  preference:
    automaton:
      start: patrol
      transitions:
        patrol: {fault-nearby: repair}
        repair: {clear: patrol}
    prefer: [[patrol], [repair]]
    horizon: 50
    exploit: 1 # Judges the learned policy. Without this line, it finds the best one.
seeds: 10
