# Defines qloom::libtorch in the calling folder. LibTorch's own package would define a target named
# `torch`, as our plugin is.
find_path(LIBTORCH_INCLUDE_DIR torch/script.h REQUIRED)
find_library(LIBTORCH_LIBRARY torch REQUIRED)
find_library(LIBTORCH_CPU_LIBRARY torch_cpu REQUIRED)
find_library(LIBTORCH_C10_LIBRARY c10 REQUIRED)

add_library(qloom::libtorch INTERFACE IMPORTED)
target_include_directories(qloom::libtorch INTERFACE ${LIBTORCH_INCLUDE_DIR})
target_compile_definitions(qloom::libtorch INTERFACE AT_PER_OPERATOR_HEADERS)
# libtorch has no code, but in a CUDA build it is what loads the CUDA operators.
target_link_libraries(qloom::libtorch INTERFACE
  -Wl,--no-as-needed ${LIBTORCH_LIBRARY} -Wl,--as-needed
  ${LIBTORCH_CPU_LIBRARY} ${LIBTORCH_C10_LIBRARY})
