qloom_add_plugin(taxi-grid SOURCES taxi_grid.cpp layout.cpp text_map.cpp LIBRARIES qloom::mdp)
