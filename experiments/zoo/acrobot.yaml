# RL Baselines3 Zoo's DQN settings for Acrobot-v1.
# The Zoo's one run scored -76.6.
include: [../../configs/learners/zoo-dqn.yaml]
environment: acrobot
learner:
  learning_rate: 0.00063
  batch_size: 128
  replay: {plugin: uniform, capacity: 50000}
  learning_starts: 0
  discount: 0.99
  target_update: 250
  train_every: 4
  updates: 4
exploration:
  plugin: epsilon-greedy
  epsilon: {from: 1.0, to: 0.1, over: 0.12}
train: {steps: 100000}
evaluate: {episodes: 20}
seeds: 10
