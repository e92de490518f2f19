# `qloom plugin check` puts the analysis to check into these.
include: [../common.yaml, ../small-dqn.yaml]
environment: {plugin: pfsm, model: ../../models/example1.csv, target: X3}
