# A machine that earns less as it wears. It has rewards and no target.
initial: new
transitions:
  new:
    run: {new: {probability: 0.7, reward: 10}, worn: {probability: 0.3, reward: 10}}
  worn:
    run: {worn: {probability: 0.6, reward: 7}, failing: {probability: 0.4, reward: 7}}
    service: {new: {probability: 0.9, reward: -4}, worn: {probability: 0.1, reward: -4}}
  failing:
    run: {failing: {probability: 0.5, reward: 3}, broken: {probability: 0.5, reward: 0}}
    service: {new: {probability: 0.6, reward: -4}, failing: {probability: 0.4, reward: -4}}
    replace: {new: {reward: -30}}
  broken:
    replace: {new: {reward: -30}}
