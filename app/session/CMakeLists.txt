tensorscope_library(session
    PUBLIC Tensorscope::diagnose Tensorscope::edit Tensorscope::train Qt6::Gui
    PRIVATE Tensorscope::cpu Tensorscope::gpu)

file(GLOB helper CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/pytorch/*.py)
qt_add_resources(tensorscope_session pytorch PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${helper})
