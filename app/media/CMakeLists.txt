tensorscope_library(media PUBLIC Tensorscope::session Tensorscope::layout)
