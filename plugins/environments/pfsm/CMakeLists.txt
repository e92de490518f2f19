find_package(FastFloat CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
qloom_add_plugin(pfsm SOURCES ${sources} LIBRARIES qloom::io qloom::mdp FastFloat::fast_float)
