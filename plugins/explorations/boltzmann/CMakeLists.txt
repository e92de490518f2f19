qloom_add_plugin(boltzmann SOURCES boltzmann.cpp)
