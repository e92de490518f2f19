include(${PROJECT_SOURCE_DIR}/cmake/QloomHighway.cmake)

qloom_add_plugin(prioritized SOURCES power.cpp prioritized.cpp LIBRARIES qloom::highway)
