file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_executable(tensorscope-cli ${sources})
target_link_libraries(tensorscope-cli PRIVATE Tensorscope::page nlohmann_json::nlohmann_json $<TARGET_NAME_IF_EXISTS:CLI11::CLI11>)
