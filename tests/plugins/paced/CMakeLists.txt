set(QLOOM_PLUGIN_DIR ${CMAKE_CURRENT_BINARY_DIR})
qloom_add_plugin(paced SOURCES paced.cpp)
