qloom_add_plugin(circuit-design SOURCES circuit_design.cpp LIBRARIES qloom::mdp)
