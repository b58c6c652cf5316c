tensorscope_library(session
    PUBLIC Tensorscope::language Tensorscope::layout Tensorscope::trace
    PRIVATE Tensorscope::cpu $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
