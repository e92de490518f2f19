# Listed states with actions that are not legal everywhere, keyed states, and continuous ones.
sweep:
  environment:
    - {plugin: pfsm, random: {states: 12, actions: 4, legal: 0.6, seed: 1}, target: goal}
    - {plugin: boolean-network, model: ../models/networks/apoptosis3.bn, target: "011"}
    - cart-pole
