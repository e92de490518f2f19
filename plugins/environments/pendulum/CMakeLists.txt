qloom_add_plugin(pendulum SOURCES pendulum.cpp LIBRARIES qloom::mdp)
