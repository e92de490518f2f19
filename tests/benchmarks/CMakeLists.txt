add_executable(inlined-q inlined_q.cpp)
target_link_libraries(inlined-q PRIVATE qloom::sdk)

add_executable(inlined-q-learning inlined_q_learning.cpp)
target_link_libraries(inlined-q-learning PRIVATE qloom::sdk)
