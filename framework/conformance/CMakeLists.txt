qloom_add_library(conformance PUBLIC qloom::trial PRIVATE qloom::io qloom::mdp fmt::fmt)
