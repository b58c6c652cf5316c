tensorscope_library(operators PUBLIC Tensorscope::graph)
