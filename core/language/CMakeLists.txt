tensorscope_library(language PUBLIC Tensorscope::inputs PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
