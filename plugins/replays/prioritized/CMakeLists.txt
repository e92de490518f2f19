qloom_add_plugin(prioritized SOURCES prioritized.cpp)
