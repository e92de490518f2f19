find_package(doctest CONFIG REQUIRED)

add_subdirectory(support)

# qloom_add_test(NAME [SOURCES file...] [LIBRARIES target...] [PLUGINS plugin...])
#
# Makes this folder's *_test.cpp, and any further sources, the doctest program test-NAME.
function(qloom_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;PLUGINS")
  file(GLOB cases CONFIGURE_DEPENDS *_test.cpp)
  add_executable(test-${name} ${cases} ${test_SOURCES})
  target_link_libraries(test-${name} PRIVATE qloom_test_support ${test_LIBRARIES})
  # Optimising assertions would take longer than running them.
  set_source_files_properties(${cases} PROPERTIES COMPILE_OPTIONS -O0)
  if(test_PLUGINS)
    add_dependencies(test-${name} ${test_PLUGINS})
  endif()
  add_test(NAME ${name} COMMAND test-${name})
endfunction()

qloom_add_subdirectories(framework/*)
qloom_add_subdirectories(plugins/*)
qloom_add_subdirectories(plugins/*/*)
qloom_add_subdirectories(cli)
qloom_add_subdirectories(benchmarks)
add_subdirectory(fuzz)
