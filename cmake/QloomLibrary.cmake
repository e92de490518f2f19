# Adds each folder that matches the pattern and has a CMakeLists.txt.
function(qloom_add_subdirectories pattern)
  file(GLOB lists CONFIGURE_DEPENDS ${pattern}/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Makes this folder's sources the library qloom::NAME, with its headers under "qloom/NAME/".
# Each library has an include root of its own, so a header is out of reach until it is linked.
function(qloom_add_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root}/qloom)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/qloom/${name} SYMBOLIC)

  add_library(qloom_${name} STATIC ${sources})
  add_library(qloom::${name} ALIAS qloom_${name})
  target_include_directories(qloom_${name} PUBLIC $<BUILD_INTERFACE:${root}>)
  target_compile_features(qloom_${name} PUBLIC cxx_std_20)
  target_link_libraries(qloom_${name} ${ARGN})
endfunction()
