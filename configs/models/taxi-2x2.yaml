# Figure 1 of Moradi, Zhai, Panahi and Lai, Chaos 34, 123120 (2024), doi:10.1063/5.0221833.
# The cells lie as Table I needs them:   3 2
#                                        1 0
labels: {goal: [3], unexplored: [1]}
transitions:
  0: {up: 2, down: 0, left: 1, right: 0}
  1: {up: 3, down: 1, left: 1, right: 0}
  2: {up: 2, down: 0, left: 3, right: 2}
  3: {up: 3, down: 1, left: 3, right: 2}
