qloom_add_library(io
  PUBLIC qloom::sdk
  PRIVATE fmt::fmt yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json PkgConfig::xxhash)
