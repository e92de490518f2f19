# The same control problem on x1..x8, among more and more nodes that do not matter to it.
# The optimum stays at 7.783563 steps, so only the learners' ability to generalize changes.
include: [wide40.yaml]
evaluate: {every: 50000}
sweep:
  environment.model:
    - ../../configs/models/networks/wide8.bn
    - ../../configs/models/networks/wide12.bn
    - ../../configs/models/networks/wide16.bn
    - ../../configs/models/networks/wide24.bn
    - ../../configs/models/networks/wide40.bn
ablate:
  tabular: {learner: tabular-q}
