# A DQN that soon fills its replay and syncs its target often.
learner:
  plugin: dqn
  batch_size: 8
  learning_starts: 10
  train_every: 3
  target_update: 50
  replay: {plugin: uniform, capacity: 500}
  network: {plugin: fused-mlp, hidden: [8]}
