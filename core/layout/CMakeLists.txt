tensorscope_library(layout PUBLIC Tensorscope::graph)
