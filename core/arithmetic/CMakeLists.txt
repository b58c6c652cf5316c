tensorscope_library(arithmetic PUBLIC Tensorscope::backward)
