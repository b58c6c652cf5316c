tensorscope_library(graph PUBLIC Tensorscope::tensor)
