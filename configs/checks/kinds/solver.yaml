# `qloom plugin check` puts the solver to check into these.
environment: {plugin: pfsm, model: ../../models/example1.csv, target: X3}
