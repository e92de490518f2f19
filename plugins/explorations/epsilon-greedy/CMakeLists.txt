qloom_add_plugin(epsilon-greedy SOURCES epsilon_greedy.cpp)
