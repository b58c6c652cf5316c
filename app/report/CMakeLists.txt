tensorscope_library(report PUBLIC Tensorscope::desktop nlohmann_json::nlohmann_json)
