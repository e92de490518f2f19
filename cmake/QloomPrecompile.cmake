# Compiles once the headers that nearly every source reads, which shortens a first build. Not
# <chrono>, whose pending templates GCC would instantiate again for each source.
add_library(precompiled OBJECT)
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
target_sources(precompiled PRIVATE ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(precompiled PRIVATE fmt::fmt)
target_precompile_headers(precompiled PRIVATE
  <algorithm> <array> <cmath> <filesystem> <fstream> <functional> <map> <memory> <numeric>
  <optional> <set> <span> <string> <unordered_map> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)

function(qloom_use_precompiled_headers target)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM precompiled)
  endif()
endfunction()
