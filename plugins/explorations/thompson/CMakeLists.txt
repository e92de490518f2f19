qloom_add_plugin(thompson SOURCES thompson.cpp LIBRARIES qloom::mdp Boost::headers)
