# The least expected steps through mazes, as a linear program: my-plugin should agree with CBC.
plugin_path: [.]
environment: {plugin: taxi-grid, size: 5, walls: 0.15, slip: 0.1, step_reward: -0.01}
analyses:
  optimal-control: {solver: cbc}
seeds: 10
ablate:
  my-plugin: {analyses.optimal-control.solver: my-plugin}
report: {metric: analyses.optimal-control.value}
