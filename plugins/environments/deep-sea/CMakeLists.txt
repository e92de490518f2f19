qloom_add_plugin(deep-sea SOURCES deep_sea.cpp LIBRARIES qloom::mdp)
