qloom_add_library(sdk PRIVATE fmt::fmt PkgConfig::xxhash)
