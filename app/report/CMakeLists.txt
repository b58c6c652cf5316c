tensorscope_library(report PUBLIC Tensorscope::desktop Tensorscope::arithmetic nlohmann_json::nlohmann_json)
