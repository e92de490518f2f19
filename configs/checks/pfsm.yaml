include: [common.yaml, small-dqn.yaml]
environment: {plugin: pfsm, random: {states: 12, actions: 4, legal: 0.6}, target: goal}
sweep: {environment.task: [stabilize, reach, stay]}
