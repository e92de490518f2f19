include: [common.yaml, small-dqn.yaml]
environment: {plugin: boolean-network, model: ../models/networks/apoptosis3.bn, target: "011"}
sweep: {environment.task: [stabilize, reach, stay]}
