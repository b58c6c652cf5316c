#include "app/window/state/Selection.h"

#include "app/desktop/Strings.h"

namespace tensorscope {
namespace {

EntryId entryNamed(const Analysis& analysis, const QString& name)
{
    const auto& outline = *analysis.outline;
    if (const auto layer = analysis.graph().findLayer(name.toStdString()); layer != noLayer)
        return outline.entryOf(layer);
    if (const auto value = analysis.graph().findValue(name.toStdString()); value != noValue) {
        const auto& consumers = analysis.graph().value(value).consumers;
        const auto source = outline.sourceOf(value);
        return source != noEntry || consumers.empty() ? source : outline.entryOf(consumers.front());
    }
    const auto plain = [](QString path) { return path.remove(' ').replace('.', '/'); };
    for (EntryId id = 1; id < outline.size(); ++id) {
        if (plain(toQt(outline.path(id))) == plain(name))
            return id;
    }
    return noEntry;
}

} // namespace

Selection::Selection(Document& document) : m_document(document)
{
    connect(&document, &Document::closing, this, [this] { select(noEntry); });
}

void Selection::select(int entry, bool bringsIntoSight)
{
    if (!m_document.isOpen() || entry <= Outline::root || entry >= m_document.analysis()->outline->size())
        entry = noEntry;
    if (std::exchange(m_entry, entry) != entry)
        Q_EMIT changed();
    if (entry != noEntry && bringsIntoSight)
        Q_EMIT chosen();
}

bool Selection::selectNamed(const QString& name)
{
    const auto entry = m_document.isOpen() ? entryNamed(*m_document.analysis(), name) : noEntry;
    if (entry != noEntry)
        select(entry);
    return entry != noEntry;
}

} // namespace tensorscope
