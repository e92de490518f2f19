# Check the controller in the stabilization paper's Table 1, beside the optimal ones.
# Those have the least expected steps and the best worst case. The paper is Tian, Su and Hou (2024),
# doi:10.3389/fncom.2024.1385047.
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
