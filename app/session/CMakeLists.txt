tensorscope_library(session
    PUBLIC Tensorscope::diagnose Tensorscope::edit Tensorscope::train Tensorscope::layout Tensorscope::gpu Qt6::Gui)

foreach(folder core/inputs core/session core/report app/desktop app/python)
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
    target_sources(tensorscope_session PRIVATE ${sources})
endforeach()
file(GLOB helper CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/pytorch/*.py)
qt_add_resources(tensorscope_session pytorch PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${helper})
