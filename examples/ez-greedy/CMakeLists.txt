cmake_minimum_required(VERSION 3.25)
project(ez-greedy LANGUAGES CXX)

find_package(qloom CONFIG REQUIRED)
qloom_add_plugin(ez-greedy SOURCES plugin.cpp)

enable_testing()
add_test(NAME conformance COMMAND qloom::qloom plugin check ${PROJECT_SOURCE_DIR})
add_test(NAME behaviour COMMAND qloom::qloom run ${PROJECT_SOURCE_DIR}/test.yaml)
