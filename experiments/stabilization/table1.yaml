# Checks the controller in Table 1 of Tian, Su and Hou (2024), doi:10.3389/fncom.2024.1385047,
# beside the controller with the least expected steps and the one with the best worst case.
environment:
  plugin: pfsm
  model: ../../configs/models/example1.csv
  target: X3
analyses:
  stabilizability: {require: finite-time}
  table1:
    plugin: closed-loop
    policy: ../../configs/models/example1-table1-policy.csv
    require: almost-sure
  optimal-control: {}
  fastest: {plugin: closed-loop, policy: optimal-control}
  worst-case: {plugin: optimal-control, objective: worst-case-steps}
  surest: {plugin: closed-loop, policy: worst-case, require: finite-time}
