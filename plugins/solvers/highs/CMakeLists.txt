pkg_check_modules(highs REQUIRED IMPORTED_TARGET highs)
qloom_add_plugin(highs SOURCES highs.cpp LIBRARIES PkgConfig::highs)
