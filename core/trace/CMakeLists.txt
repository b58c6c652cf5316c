tensorscope_library(trace PUBLIC Tensorscope::backward)
