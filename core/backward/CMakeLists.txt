tensorscope_library(backward PUBLIC Tensorscope::inspect Tensorscope::autodiff)
