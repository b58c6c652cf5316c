tensorscope_library(debug PUBLIC Tensorscope::operators Tensorscope::plan)
