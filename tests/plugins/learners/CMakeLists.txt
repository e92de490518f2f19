qloom_add_test(learners PLUGINS tabular-q dqn uniform prioritized fused-mlp torch)
