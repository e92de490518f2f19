add_executable(inlined-q inlined_q.cpp)
target_link_libraries(inlined-q PRIVATE qloom::sdk)
