tensorscope_library(system)
