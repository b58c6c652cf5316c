tensorscope_library(session
    PUBLIC Tensorscope::backward Tensorscope::formats Qt6::Gui
    PRIVATE Tensorscope::cpu Tensorscope::gpu)
