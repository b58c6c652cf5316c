tensorscope_library(session
    PUBLIC Tensorscope::inputs Tensorscope::layout
    PRIVATE Tensorscope::cpu $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
