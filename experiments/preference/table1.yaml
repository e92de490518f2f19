# The 2x2 taxi under the paper's policy. PE-matrix.csv is Table I at the paper's ε = 0.6, and the
# five analyses are its preferences. The goal does not end the episode.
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
