#include "core/formats/LabelLines.h"

#include "core/formats/Text.h"
#include "core/tensor/Error.h"

#include <algorithm>

namespace tensorscope {
namespace {

using Row = std::vector<std::string>;
using Lines = std::vector<std::string_view>;

/// The most lines of titles and column names above a table.
constexpr std::size_t longestHeading = 4;
/// The most columns in which an index is looked for.
constexpr std::size_t widestTable = 16;

std::string cell(const Row& row, std::size_t column)
{
    return column < row.size() ? row[column] : "";
}

/// Those that hold more than separators. With `orOne`, also those that are just one.
Lines linesOf(std::string_view text, bool orOne = false)
{
    Lines lines;
    while (!text.empty()) {
        const auto end = std::min(text.find_first_of("\r\n"), text.size());
        if (const auto line = trimmed(text.substr(0, end));
            line.find_first_not_of(",;\"") != std::string_view::npos || (orOne && line.size() == 1))
            lines.push_back(line);
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return lines;
}

/// Lines as cells, of which one column may number the classes.
class Table {
public:
    Table(const Lines& lines, char separator) : m_lines(lines), m_separator(separator)
    {
        std::size_t split = 0;
        for (const auto line : lines) {
            m_rows.push_back(fieldsOf(line, {&m_separator, 1}));
            split += line.find(separator) != std::string_view::npos ? 1 : 0;
        }
        // Colons and spaces only ever follow a number; elsewhere they are part of a name.
        const auto columns = 2 * split <= lines.size() ? 0 : isProse() ? 1 : widestTable;
        for (std::size_t column = 0; column < columns && !m_indexColumn; ++column)
            tryAsIndex(column);
        if (!m_indexColumn && columns > 1 && m_rows[0].size() > 1 && m_rows.size() > 1)
            m_first = 1;
    }

    /// Nothing if the lines are no such table.
    std::optional<Labels> labels() const
    {
        const auto named = nameColumn();
        if (!m_indexColumn && !named)
            return {};
        Labels labels;
        std::vector<bool> taken;
        for (auto row = m_first; row < m_rows.size(); ++row) {
            const auto index = m_indexColumn ? classIndexIn(cell(m_rows[row], *m_indexColumn)) : row - m_first;
            if (!index)
                fail("the line “{}” has no class number, though the others have", m_lines[row]);
            labels.resize(std::max(labels.size(), *index + 1));
            taken.resize(labels.size());
            if (taken[*index])
                fail("the line “{}” names class {} a second time", m_lines[row], *index);
            taken[*index] = true;
            labels[*index] = named ? cell(m_rows[row], *named) : unheadedName(row);
        }
        return labels;
    }

private:
    bool isProse() const { return m_separator == ':' || m_separator == ' '; }

    void tryAsIndex(std::size_t column)
    {
        const auto hasIndex = [&](const Row& row) { return classIndexIn(cell(row, column)).has_value(); };
        const auto first = static_cast<std::size_t>(std::ranges::find_if(m_rows, hasIndex) - m_rows.begin());
        const auto count = static_cast<std::size_t>(std::ranges::count_if(m_rows, hasIndex));
        if (first > longestHeading || count < first || 2 * count <= m_rows.size() - first)
            return;
        // "20 km/h" and "1 euro", "1 cent" are names.
        const auto indexAt = [&](std::size_t row) { return classIndexIn(cell(m_rows[row], column)); };
        if (m_separator == ' ' && (indexAt(first) > 1U || (count > 1 && indexAt(first + 1) != *indexAt(first) + 1)))
            return;
        m_first = first;
        m_indexColumn = column;
    }

    std::optional<std::size_t> nameColumn() const
    {
        if (m_first == 0 || isProse())
            return {};
        const auto& header = m_rows[m_first - 1];
        for (const std::string word : {"name", "label", "class", "category", "description"}) {
            for (std::size_t column = 0; column < header.size(); ++column) {
                // Without numbers, only the header tells a table from names that have commas.
                const auto title = lowerCased(header[column]);
                const bool fits = m_indexColumn ? title.find(word) != std::string::npos
                                                : title == word || title.ends_with("_" + word);
                if (fits && column != m_indexColumn)
                    return column;
            }
        }
        return {};
    }

    /// All that follows a leading index, since a name may hold the separator; else the only other cell.
    std::string unheadedName(std::size_t row) const
    {
        const auto& cells = m_rows[row];
        if (cells.size() <= 2)
            return cell(cells, m_indexColumn == 0U ? 1 : 0);
        if (m_indexColumn != 0U || m_separator == '\t' || (!isProse() && m_first > 0 && m_rows[m_first - 1].size() > 2))
            fail("it is not clear which column of “{}” is the name; head that column “name”", m_lines[row]);
        auto rest = m_lines[row].substr(m_lines[row].find(m_separator) + 1);
        return cell(fieldsOf(rest.substr(0, rest.find_last_not_of(m_separator) + 1), ""), 0);
    }

    const Lines& m_lines;
    char m_separator;
    std::vector<Row> m_rows;
    std::size_t m_first = 0; ///< the first row after the heading
    std::optional<std::size_t> m_indexColumn;
};

} // namespace

std::optional<std::size_t> classIndexIn(std::string_view text)
{
    if (text.ends_with(".0") || text.ends_with(".00"))
        text = text.substr(0, text.rfind('.'));
    const auto index = spelledNumber<std::size_t>(text);
    return index && *index < mostClasses ? index : std::nullopt;
}

Labels labelsInLines(std::string_view text)
{
    const auto lines = linesOf(text);
    for (const char separator : {'\t', ';', ',', ':', ' '}) {
        if (auto labels = Table(lines, separator).labels())
            return *labels;
    }
    // In a vocabulary or an alphabet, unlike a table, a comma is a name like any other.
    const auto isCell = [](std::string_view line) {
        return line.size() > 1 && (line.ends_with(',') || line.ends_with(';') || line.ends_with('"'));
    };
    Labels labels;
    for (const auto line : linesOf(text, 2 * std::ranges::count_if(lines, isCell) < std::ssize(lines))) {
        const bool hasWordNetId = line.size() > 10 && line[0] == 'n' && line.find_first_not_of("0123456789", 1) == 9;
        labels.push_back(
            line.size() == 1 ? std::string(line) : cell(fieldsOf(line.substr(hasWordNetId ? 10 : 0), ""), 0));
    }
    return labels;
}

} // namespace tensorscope
