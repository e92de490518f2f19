qloom_add_library(mdp
  PUBLIC qloom::sdk
  PRIVATE qloom::io fmt::fmt PkgConfig::xxhash)
