file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(qloom_test_support STATIC ${sources})
target_include_directories(qloom_test_support PUBLIC ..)
target_link_libraries(qloom_test_support
  PUBLIC doctest::doctest qloom::sdk qloom::io qloom::mdp fmt::fmt
  PRIVATE qloom::loader)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(files.cpp PROPERTIES COMPILE_DEFINITIONS
  "QLOOM_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";QLOOM_PLUGIN_DIR=\"${QLOOM_PLUGIN_DIR}\"")
