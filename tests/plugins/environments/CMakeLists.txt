# These tests are in Python, beside the independent answers that they compare with.
add_executable(probe-environment probe_main.cpp)
target_link_libraries(probe-environment PRIVATE qloom_test_support)
set_source_files_properties(probe_main.cpp PROPERTIES COMPILE_OPTIONS -O0)
