# Gymnasium's FrozenLake, Taxi and CliffWalking, with exact gaps from their transition tables.
# Add environment.python=PATH if Gymnasium is not installed for `python3`.
environment: {plugin: gymnasium}
learner: {plugin: tabular-q, discount: 0.99}
train: {steps: 300000, max_episode_steps: 200}
evaluate: {episodes: 20, every: 30000}
seeds: 3
sweep:
  environment.id: [FrozenLake-v1, Taxi-v3, CliffWalking-v1]
report: {metric: evaluation.gap}
