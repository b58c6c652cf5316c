tensorscope_library(backward PUBLIC Tensorscope::debug Tensorscope::autodiff)
