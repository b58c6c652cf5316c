tensorscope_library(python PUBLIC Tensorscope::formats Qt6::Core PRIVATE Tensorscope::operators nlohmann_json::nlohmann_json)
file(GLOB helper CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/python/tensorscope/*.py)
qt_add_resources(tensorscope_python pytorch PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${helper})
