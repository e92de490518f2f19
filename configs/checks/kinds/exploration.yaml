# `qloom plugin check` puts the exploration to check into these.
include: [../common.yaml, ../small-dqn.yaml, ../environments.yaml]
ablate:
  tabular: {learner: tabular-q}
