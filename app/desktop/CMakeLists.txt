tensorscope_library(desktop PUBLIC Tensorscope::session Tensorscope::gpu Tensorscope::python Qt6::Gui)
