# The policy that my-plugin finds by linear programming reaches the goal from every cell.
plugin_path: [.]
environment: {plugin: taxi-grid, size: 5, walls: 0.15, slip: 0.1, step_reward: -0.01}
analyses:
  optimal-control: {solver: my-plugin}
  closed-loop: {policy: optimal-control, require: almost-sure}
