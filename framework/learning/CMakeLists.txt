qloom_add_library(learning PUBLIC qloom::sdk)
# The pairs of the quantile loss are worth vectorizing.
set_source_files_properties(src/losses.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)
