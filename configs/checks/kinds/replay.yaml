# `qloom plugin check` puts the replay to check into these.
include: [../common.yaml, ../small-dqn.yaml, ../environments.yaml]
