tensorscope_library(plan PUBLIC Tensorscope::tensor)
