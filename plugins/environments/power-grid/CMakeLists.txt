qloom_add_plugin(power-grid SOURCES power_grid.cpp LIBRARIES qloom::mdp)
