tensorscope_library(diagnose PUBLIC Tensorscope::edit)
