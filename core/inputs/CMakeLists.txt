tensorscope_library(inputs
    PUBLIC Tensorscope::train Tensorscope::diagnose
    PRIVATE Tensorscope::cpu $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
