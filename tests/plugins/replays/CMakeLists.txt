qloom_add_test(replays PLUGINS uniform prioritized)
target_include_directories(test-replays PRIVATE ${PROJECT_SOURCE_DIR}/plugins/replays)
