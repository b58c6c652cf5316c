set(CMAKE_AUTOMOC ON)
tensorscope_library(launch PUBLIC Tensorscope::window tensorscope_windowplugin tensorscope_viewsplugin)
