tensorscope_library(inspect PUBLIC Tensorscope::debug Tensorscope::formats)
