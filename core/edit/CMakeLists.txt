tensorscope_library(edit PUBLIC Tensorscope::debug Tensorscope::formats)
