find_package(GIF REQUIRED)
tensorscope_library(page PUBLIC Tensorscope::script PRIVATE GIF::GIF)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB embedded CONFIGURE_DEPENDS ${resources}/page/*)
qt_add_resources(tensorscope_page page PREFIX / BASE ${resources} FILES ${embedded})
