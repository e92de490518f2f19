# A small DQN. docs/learners.md describes its other settings.
learner:
  plugin: dqn
  network: {plugin: fused-mlp, hidden: [64, 64]}
