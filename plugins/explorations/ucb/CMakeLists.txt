qloom_add_plugin(ucb SOURCES ucb.cpp LIBRARIES qloom::mdp)
