tensorscope_library(tensor PUBLIC fmt::fmt)
