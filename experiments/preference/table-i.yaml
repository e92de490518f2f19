# The preference paper's Table I and its five preferences, on the 2x2 taxi.
# PE-matrix.csv is Table I, under the paper's policy and its ε = 0.6. The goal does not end the
# episode.
environment:
  plugin: pfsm
  model: ../../configs/models/taxi-2x2.yaml
  target: goal
  task: stay
  initial: [0, 1, 2, 3]
analyses:
  PA:
    <<: &taxi
      plugin: preference
      horizon: 5
      policy: ../../configs/models/taxi-2x2-policy.csv
      exploit: 0.6
    eventually: [3]
  PB: {<<: *taxi, prefer: [[1], [3]]}
  PC: {<<: *taxi, prefer: [[3], [0, 2]]}
  PD: {<<: *taxi, prefer: [[1], [3], [0, 2]]}
  PE: {<<: *taxi, prefer: [[1], [0, 2, 3]]}
