qloom_add_test(solvers LIBRARIES Threads::Threads PLUGINS cbc highs)
