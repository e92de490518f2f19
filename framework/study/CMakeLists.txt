find_package(indicators CONFIG REQUIRED)

qloom_add_library(study
  PUBLIC qloom::trial
  PRIVATE qloom::io fmt::fmt indicators::indicators)
