# coinutils.pc from conda-forge uses a variable that it does not define.
set(PKG_CONFIG_ARGN --define-variable=PREFIX=${CMAKE_INSTALL_PREFIX})
pkg_check_modules(coin REQUIRED IMPORTED_TARGET cbc osi-clp clp osi coinutils)
qloom_add_plugin(cbc SOURCES cbc.cpp LIBRARIES PkgConfig::coin)
