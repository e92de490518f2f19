qloom_add_plugin(mountain-car SOURCES mountain_car.cpp LIBRARIES qloom::mdp)
