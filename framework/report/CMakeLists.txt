qloom_add_library(report PUBLIC qloom::sdk PRIVATE qloom::io fmt::fmt Boost::headers)
