qloom_add_test(learners PLUGINS tabular-q dqn uniform prioritized fused-mlp torch)
target_include_directories(test-learners PRIVATE ${PROJECT_SOURCE_DIR}/plugins/learners)
