# A YAML model with its own rewards and no target: when should a wearing machine be serviced?
environment: {plugin: pfsm, model: ../../configs/models/maintenance.yaml}
learner: {plugin: tabular-q, discount: 0.95}
train: {steps: 100000, max_episode_steps: 200}
evaluate: {every: 5000}
analyses:
  optimal-control: {objective: discounted, discount: 0.95}
seeds: 5
report: {metric: evaluation.gap}
