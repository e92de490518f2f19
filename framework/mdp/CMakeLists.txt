find_package(Eigen3 CONFIG REQUIRED)

qloom_add_library(mdp
  PUBLIC qloom::sdk
  PRIVATE qloom::io fmt::fmt PkgConfig::xxhash $<BUILD_INTERFACE:Eigen3::Eigen>)
# At the -Og of `./dev sanitize`, GCC cannot inline as xxHash demands.
set_source_files_properties(state_numbering.cpp PROPERTIES
  COMPILE_DEFINITIONS $<$<CONFIG:None>:XXH_NO_INLINE_HINTS=1>)
