qloom_add_plugin(export
  SOURCES export.cpp subject.cpp checker_files.cpp plain_files.cpp
  LIBRARIES qloom::io qloom::mdp)
