tensorscope_library(autodiff PUBLIC Tensorscope::tensor)
