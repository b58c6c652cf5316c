#pragma once

#include <nlohmann/json.hpp>

#include <unordered_map>

namespace tensorscope {

/// The elements of a page's drawings, each kept once, as one step's drawing has most of the last one's.
class Shapes {
public:
    /// An SvgCanvas's file as {width, height, runs}: the first number and the length of each run of its elements.
    nlohmann::json add(std::string_view svg, double width, double height);
    const std::vector<std::string>& all() const { return m_elements; }

private:
    std::vector<std::string> m_elements;
    std::unordered_map<std::string, std::size_t> m_numbers;
};

} // namespace tensorscope
