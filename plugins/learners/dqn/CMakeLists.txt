qloom_add_plugin(dqn SOURCES dqn.cpp memory.cpp)
