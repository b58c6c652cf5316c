tensorscope_library(diagnose PUBLIC Tensorscope::backward Tensorscope::edit Tensorscope::inspect Tensorscope::layout)
