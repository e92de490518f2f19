qloom_add_plugin(uniform SOURCES uniform.cpp)
