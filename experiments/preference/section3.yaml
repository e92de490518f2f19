# The preference paper's worked example, solved by both methods.
# Both give 0.76886875; each table is an optimum like Table IV.
environment:
  plugin: pfsm
  model: ../../configs/models/section3.yaml
  initial: {0: 0.9, 1: 0.05, 2: 0.05}
analyses:
  preference: &question {horizon: 3, prefer: [[1], [2]]}
  whole-program: {<<: *question, plugin: preference, method: mip, mps: true}
