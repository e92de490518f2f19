find_package(Eigen3 CONFIG REQUIRED)

qloom_add_library(mdp
  PUBLIC qloom::sdk
  PRIVATE qloom::io fmt::fmt PkgConfig::xxhash $<BUILD_INTERFACE:Eigen3::Eigen>)
