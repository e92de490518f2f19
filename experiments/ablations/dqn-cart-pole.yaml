# What each of DQN's components is worth on the cart-pole.
# The score is the mean, over training, of the greedy return.
include: [../../configs/learners/dqn-components.yaml]
environment: cart-pole
train: {steps: 40000}
evaluate: {episodes: 5, every: 2000}
seeds: 10
report: {metric: area}
