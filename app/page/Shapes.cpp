#include "app/page/Shapes.h"

#include "app/media/SvgCanvas.h"

namespace tensorscope {

void Shapes::addElement(std::string_view element)
{
    const auto end = element.find('>');
    auto start = end;
    for (const auto* attribute : {" lengthAdjust=", " font-family=", " fill=", " stroke=", " preserveAspectRatio="})
        start = std::min(start, element.find(attribute));
    const auto [look, isNew] =
        m_lookNumbers.try_emplace(std::string(element.substr(start, end - start)), m_looks.size());
    if (isNew)
        m_looks.push_back(look->first);
    m_elements.push_back({element.substr(0, start), look->second, element.substr(end)});
}

nlohmann::json Shapes::add(std::string_view svg, double width, double height)
{
    std::vector<std::size_t> runs;
    for (auto rest = SvgCanvas::elementsOf(svg); !rest.empty(); rest.remove_prefix(rest.find('\n') + 1)) {
        const auto [known, isNew] =
            m_numbers.try_emplace(std::string(rest.substr(0, rest.find('\n'))), m_elements.size());
        if (isNew)
            addElement(known->first);
        if (!runs.empty() && runs[runs.size() - 2] + runs.back() == known->second)
            ++runs.back();
        else
            runs.insert(runs.end(), {known->second, 1});
    }
    return {{"width", width}, {"height", height}, {"runs", runs}};
}

} // namespace tensorscope
