# Figures 4 to 6: trade-off curves on three sizes of grid, four seeds each. As in the paper, a seed
# draws the walls, the policy and the start distribution. The horizon is ours.
environment: {plugin: taxi-grid, initial: random}
analyses:
  tradeoff: &curves {horizon: 50, policy: random}
  smooth: {<<: *curves, plugin: tradeoff, gate: false, rescale: true}
  literal: {<<: *curves, plugin: tradeoff, measure: at-horizon}
seeds: 4
sweep:
  environment.size: [3, 5, 10]
report: {metric: analyses.tradeoff.exploit}
