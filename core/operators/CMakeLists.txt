tensorscope_library(operators PUBLIC Tensorscope::graph Tensorscope::autodiff PRIVATE Tensorscope::cpu)
