tensorscope_library(language PUBLIC Tensorscope::inputs)
