include: [common.yaml]
environment: {plugin: taxi-grid, size: 4, unexplored: [1, 4]}
learner: tabular-q
analyses:
  tradeoff: {horizon: 10, unexplored: unexplored, points: 11}
