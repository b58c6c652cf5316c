tensorscope_library(tensor PUBLIC Tensorscope::system fmt::fmt)
