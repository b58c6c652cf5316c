tensorscope_library(layout PUBLIC Tensorscope::operators)
