#include "app/window/inspector/SourceView.h"

#include "app/desktop/Strings.h"
#include "app/report/SourceText.h"

namespace tensorscope {

SourceView::SourceView(const Collaborators& collaborators, GraphState& graph)
    : Collaborators(collaborators), m_graph(graph)
{
    connect(&m_selection, &Selection::changed, this, &SourceView::follow);
    connect(&m_document, &Document::adopted, this, &SourceView::follow);
}

void SourceView::follow()
{
    const auto layer = m_document.isOpen() ? m_selection.layer() : noLayer;
    m_line = layer != noLayer ? m_document.graph().layer(layer).source : SourceLine();
    if (m_line.file != m_file)
        showFile(m_line.file);
    Q_EMIT changed();
}

void SourceView::showFile(std::shared_ptr<const SourceFile> file)
{
    constexpr qsizetype longestLine = 400;
    m_file = std::move(file);
    m_rows.clear();
    std::map<int, int> layersByLine;
    for (const auto& layer : m_file ? std::span(m_document.graph().layers) : std::span<const Layer>())
        layersByLine[layer.source.number] += layer.source.file == m_file ? 1 : 0;
    for (const auto& [number, text] : m_file ? linesOf(*m_file) : std::map<int, std::string>())
        m_rows.push_back({number, toQt(text).left(longestLine).replace('\t', "    "), layersByLine[number],
            !m_rows.isEmpty() && m_rows.back().number != number - 1});
    Q_EMIT fileChanged();
}

void SourceView::choose(int number)
{
    std::set<EntryId> entries;
    for (LayerId id = 0; m_file && id < std::ssize(m_document.graph().layers); ++id) {
        if (m_document.graph().layer(id).source == SourceLine{m_file, number})
            entries.insert(m_document.outline().entryOf(id));
    }
    if (entries.empty())
        return;
    const auto next = entries.contains(m_selection.entry()) ? entries.upper_bound(m_selection.entry()) : entries.end();
    m_selection.select(next != entries.end() ? *next : *entries.begin());
    m_graph.mark(std::move(entries));
}

QString SourceView::place() const
{
    return toQt(m_line.text());
}

QString SourceView::path() const
{
    return m_file ? toQt(m_file->path) : QString();
}

int SourceView::current() const
{
    const auto found = std::ranges::find(m_rows, m_line.number, &SourceRow::number);
    return found == m_rows.end() ? -1 : static_cast<int>(found - m_rows.begin());
}

} // namespace tensorscope
