# RL Baselines3 Zoo's DQN settings for MountainCar-v0.
# The Zoo's one run scored -100.8.
include: [../../configs/learners/zoo-dqn.yaml]
environment: mountain-car
learner:
  learning_rate: 0.004
  batch_size: 128
  replay: {plugin: uniform, capacity: 10000}
  learning_starts: 1000
  discount: 0.98
  target_update: 600
  train_every: 16
  updates: 8
exploration:
  plugin: epsilon-greedy
  epsilon: {from: 1.0, to: 0.07, over: 0.2}
train: {steps: 120000}
evaluate: {episodes: 20}
seeds: 10
