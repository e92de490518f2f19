# `qloom plugin check` puts the learner to check into these.
include: [../common.yaml, ../environments.yaml]
