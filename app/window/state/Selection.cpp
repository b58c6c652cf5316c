#include "app/window/state/Selection.h"

#include "app/desktop/Strings.h"

namespace tensorscope {

Selection::Selection(Document& document) : m_document(document)
{
    connect(&document, &Document::closing, this, [this] { select(noEntry); });
}

void Selection::select(int entry, bool bringsIntoView)
{
    if (!m_document.isOpen() || entry <= Outline::root || entry >= m_document.analysis()->outline->size())
        entry = noEntry;
    if (std::exchange(m_entry, entry) != entry)
        Q_EMIT changed();
    if (entry != noEntry && bringsIntoView)
        Q_EMIT chosen();
}

bool Selection::selectNamed(const QString& name)
{
    const auto entry = m_document.isOpen()
        ? entryNamed(m_document.analysis()->graph(), *m_document.analysis()->outline, name.toStdString())
        : noEntry;
    if (entry != noEntry)
        select(entry);
    return entry != noEntry;
}

} // namespace tensorscope
