find_package(hwy CONFIG REQUIRED)

qloom_add_test(networks LIBRARIES hwy::hwy PLUGINS fused-mlp torch)
