include(${PROJECT_SOURCE_DIR}/cmake/QloomHighway.cmake)

qloom_add_plugin(fused-mlp
  SOURCES fused_mlp.cpp kernels.cpp layout.cpp signals.cpp
  LIBRARIES qloom::highway)
