# Does repeating random actions help in deep sea, and which part of the method does the work?
plugin_path: [.]
environment: {plugin: deep-sea, size: 20, randomize_actions: false}
learner: {plugin: tabular-q, learning_rate: 1}
exploration: {plugin: ez-greedy, epsilon: 0.05}
train: {episodes: 10000}
evaluate: {every: 5000, episodes: 1}
seeds: 10
ablate:
  no-repeats: {exploration.longest: 1}
  short-repeats: {exploration.mu: 6}
  epsilon-greedy: {exploration: {plugin: epsilon-greedy, epsilon: 0.05}}
  shuffled-actions: {environment.randomize_actions: true}
report: {metric: evaluation.mean_return, threshold: 0.9}
