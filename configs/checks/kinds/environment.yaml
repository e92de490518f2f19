# `qloom plugin check` puts the environment to check into these.
include: [../common.yaml, ../small-dqn.yaml]
