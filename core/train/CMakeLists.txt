tensorscope_library(train PUBLIC Tensorscope::backward Tensorscope::formats)
