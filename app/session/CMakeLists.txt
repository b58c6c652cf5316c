tensorscope_library(session
    PUBLIC Tensorscope::debug Tensorscope::formats Qt6::Gui
    PRIVATE Tensorscope::cpu Tensorscope::gpu)
