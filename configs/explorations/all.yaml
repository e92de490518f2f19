# Every built-in exploration with its defaults, each compared with epsilon-greedy.
exploration: epsilon-greedy
ablate:
  boltzmann: {exploration: boltzmann}
  ucb: {exploration: ucb}
  thompson: {exploration: thompson}
  count-bonus: {exploration: count-bonus}
  curiosity: {exploration: curiosity}
  preference-tradeoff: {exploration: {plugin: preference-mip, mode: tradeoff}}
  preference-plan: {exploration: {plugin: preference-mip, mode: plan}}
