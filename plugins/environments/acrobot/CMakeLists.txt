qloom_add_plugin(acrobot SOURCES acrobot.cpp LIBRARIES qloom::mdp)
