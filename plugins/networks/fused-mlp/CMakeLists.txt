find_package(hwy CONFIG REQUIRED)

qloom_add_plugin(fused-mlp SOURCES fused_mlp.cpp kernels.cpp layout.cpp signals.cpp LIBRARIES hwy::hwy)
# Highway includes kernels.cpp again for each instruction set.
target_include_directories(fused-mlp PRIVATE .)
