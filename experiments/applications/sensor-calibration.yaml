# Calibrate a sensor, whose accuracy and precision start at 50 and 40.
# The automaton follows the stages of calibration.
environment: sensor-calibration
learner: {plugin: tabular-q, discount: 0.95}
train: {steps: 500000}
evaluate: {episodes: 300, every: 50000}
analyses:
  closed-loop: {}
  preference:
    automaton:
      start: initial-calibration
      transitions:
        initial-calibration: {close: fine-tuning}
        fine-tuning: {calibrated: optimized, rough: initial-calibration}
    prefer: [[optimized], [fine-tuning], [initial-calibration]]
    horizon: 25
    exploit: 1 # Judges the learned policy. Without this line, it finds the best one.
seeds: 10
