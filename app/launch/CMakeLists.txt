set(CMAKE_AUTOMOC ON)
tensorscope_library(launch PUBLIC Tensorscope::window tensorscope_windowplugin tensorscope_viewsplugin PRIVATE $<TARGET_NAME_IF_EXISTS:CLI11::CLI11>)
