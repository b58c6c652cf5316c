#include "app/window/state/Selection.h"

namespace tensorscope {

Selection::Selection(Document& document) : m_document(document)
{
    connect(&document, &Document::closing, this, [this] { select(noEntry); });
}

LayerId Selection::layer() const
{
    const bool isLayer = m_entry != noEntry && m_document.outline()[m_entry].kind == Outline::Kind::Layer;
    return isLayer ? m_document.outline()[m_entry].layer : noLayer;
}

void Selection::select(int entry, bool bringsIntoView)
{
    if (!m_document.isOpen() || entry <= Outline::root || entry >= m_document.outline().size())
        entry = noEntry;
    if (std::exchange(m_entry, entry) != entry)
        Q_EMIT changed();
    if (entry != noEntry && bringsIntoView)
        Q_EMIT chosen();
}

bool Selection::selectNamed(const QString& name)
{
    const auto entry =
        m_document.isOpen() ? entryNamed(m_document.graph(), m_document.outline(), name.toStdString()) : noEntry;
    if (entry != noEntry)
        select(entry);
    return entry != noEntry;
}

} // namespace tensorscope
