qloom_add_plugin(count-bonus SOURCES count_bonus.cpp LIBRARIES qloom::mdp)
