# Gymnasium's Blackjack, which has no transition table, so the policy is judged by playing it.
# policy.csv names a state by the player's sum, the dealer's card and whether an ace counts 11.
# Add environment.python=PATH if Gymnasium is not installed for `python3`.
environment: {plugin: gymnasium, id: Blackjack-v1, kwargs: {sab: true}}
learner: {plugin: tabular-q, discount: 1, visit_decay: 0.9}
train: {episodes: 100000}
evaluate: {episodes: 20000}
seeds: 3
