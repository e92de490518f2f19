# With an exact model that the agent sees whole, and with one that leaves nodes out.
include: [kinds/environment.yaml]
sweep:
  environment:
    - {plugin: boolean-network, model: ../models/networks/apoptosis3.bn, target: "011"}
    - {plugin: boolean-network, model: ../models/networks/wide16.bn, target: {x8: 0}, flips: x5, task: stay}
