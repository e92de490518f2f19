# Defines qloom::highway in the calling folder, for sources there that choose their vector
# instructions at run time. Highway includes such a source again for each instruction set.
find_package(hwy CONFIG REQUIRED)

add_library(qloom::highway INTERFACE IMPORTED)
target_link_libraries(qloom::highway INTERFACE hwy::hwy)
target_compile_options(qloom::highway INTERFACE -iquote${CMAKE_CURRENT_SOURCE_DIR})
# Leaves out sets that add nothing for floats, and those whose vectors have no fixed size.
target_compile_definitions(qloom::highway INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE|HWY_RVV)")
