find_package(hwy CONFIG REQUIRED)

qloom_add_plugin(prioritized SOURCES prioritized.cpp LIBRARIES hwy::hwy)
