qloom_add_plugin(tabular-q SOURCES tabular_q.cpp LIBRARIES qloom::mdp)
