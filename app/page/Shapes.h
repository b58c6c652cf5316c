#pragma once

#include <nlohmann/json.hpp>

#include <unordered_map>

namespace tensorscope {

/// The elements of a page's drawings, each kept once, as one step's drawing has most of the last one's. What
/// follows an element's place, such as its font or its picture, is kept once too.
class Shapes {
public:
    /// An SvgCanvas's file as {width, height, runs}: the first number and the length of each run of its elements.
    nlohmann::json add(std::string_view svg, double width, double height);
    /// Each element is [its start, the number of its look, the rest].
    nlohmann::json all() const { return {{"elements", m_elements}, {"looks", m_looks}}; }

private:
    void addElement(std::string_view element);

    nlohmann::json m_elements = nlohmann::json::array();
    std::vector<std::string> m_looks;
    std::unordered_map<std::string, std::size_t> m_numbers;
    std::unordered_map<std::string, std::size_t> m_lookNumbers;
};

} // namespace tensorscope
