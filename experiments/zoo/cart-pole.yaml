# RL Baselines3 Zoo's DQN settings for CartPole-v1.
# The Zoo's one run scored 500.
include: [../../configs/learners/zoo-dqn.yaml]
environment: cart-pole
learner:
  learning_rate: 0.0023
  batch_size: 64
  replay: {plugin: uniform, capacity: 100000}
  learning_starts: 1000
  discount: 0.99
  target_update: 10
  train_every: 256
  updates: 128
exploration:
  plugin: epsilon-greedy
  epsilon: {from: 1.0, to: 0.04, over: 0.16}
train: {steps: 50000}
evaluate: {episodes: 20}
seeds: 10
