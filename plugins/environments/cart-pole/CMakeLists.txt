qloom_add_plugin(cart-pole SOURCES cart_pole.cpp LIBRARIES qloom::mdp)
