# The bridge lies inside the library, so that a plugin's build also fixes its Python side.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS bridge.py)
file(READ bridge.py bridge)
file(CONFIGURE OUTPUT bridge.inc CONTENT [[R"python(@bridge@)python"]] @ONLY)

qloom_add_plugin(gymnasium SOURCES gymnasium.cpp python_process.cpp table.cpp
  LIBRARIES qloom::io qloom::mdp)
target_include_directories(gymnasium PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
