tensorscope_library(media PUBLIC Tensorscope::session Tensorscope::layout PRIVATE Qt6::Svg)
