environment: {plugin: pfsm, model: ../models/example1.csv, target: X3}
analyses:
  preference: {horizon: 4, prefer: [[X3], [X5, X6]]}
sweep: {analyses.preference.method: [auto, mip]}
