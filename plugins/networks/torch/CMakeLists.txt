include(${PROJECT_SOURCE_DIR}/cmake/QloomLibTorch.cmake)

qloom_add_plugin(torch SOURCES torch_network.cpp LIBRARIES qloom::libtorch)
