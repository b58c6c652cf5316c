tensorscope_library(diagnose PUBLIC Tensorscope::debug Tensorscope::formats)
