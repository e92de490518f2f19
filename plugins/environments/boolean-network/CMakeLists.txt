qloom_add_plugin(boolean-network
  SOURCES boolean_network.cpp boolnet_file.cpp exact_model.cpp formula.cpp holding.cpp network.cpp
          parse_formula.cpp problem.cpp state_sets.cpp
  LIBRARIES qloom::io qloom::mdp)
