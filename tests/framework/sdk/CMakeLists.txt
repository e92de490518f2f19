qloom_add_test(sdk)
