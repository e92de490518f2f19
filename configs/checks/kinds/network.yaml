# `qloom plugin check` puts the network to check into these.
include: [../common.yaml, ../small-dqn.yaml, ../environments.yaml]
