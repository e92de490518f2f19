qloom_add_test(report LIBRARIES qloom::report)
