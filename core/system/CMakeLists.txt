tensorscope_library(system PRIVATE ${CMAKE_DL_LIBS})
