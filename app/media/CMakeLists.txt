tensorscope_library(media PUBLIC Tensorscope::report Tensorscope::layout)
