# What RL Baselines3 Zoo's DQN settings for the classic control tasks have in common.
learner:
  plugin: dqn
  loss: huber
  optimizer: adam
  max_grad_norm: 10
  network: {plugin: fused-mlp, hidden: [256, 256]}
