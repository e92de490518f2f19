pkg_check_modules(coin REQUIRED IMPORTED_TARGET cbc osi-clp clp osi coinutils)
qloom_add_plugin(cbc SOURCES cbc.cpp LIBRARIES PkgConfig::coin)
