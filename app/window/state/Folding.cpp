#include "app/window/state/Folding.h"

#include "core/session/Facts.h"

namespace tensorscope {

Folding::Folding(Document& document, Selection& selection) : m_document(document), m_selection(selection)
{
    connect(&document, &Document::replaced, this, [this] {
        const auto& opening = m_document.opening();
        // New weights leave the outline as it was.
        if (opening.revises && opening.source && std::ssize(m_expansion) == m_document.outline().size()) {
            Q_EMIT changed(noEntry);
            return;
        }
        m_expansion = m_document.isOpen()
            ? expandUpTo(m_document.outline(), m_document.analysis()->presentation.openingBoxes())
            : Expansion();
        Q_EMIT changed(noEntry);
    });
    connect(&selection, &Selection::changed, this, &Folding::reveal);
}

EntryId Folding::visible(EntryId entry) const
{
    return entry == noEntry ? noEntry : visibleEntry(m_document.outline(), m_expansion, entry);
}

void Folding::reveal()
{
    const auto entry = m_selection.entry();
    const auto hider = visible(entry);
    if (hider == entry)
        return;
    const auto& outline = m_document.outline();
    for (auto group = outline[entry].parent; group != noEntry; group = outline[group].parent)
        m_expansion[group] = true;
    Q_EMIT changed(hider);
}

void Folding::toggle(int entry)
{
    if (entry <= Outline::root || entry >= std::ssize(m_expansion))
        return;
    if (hasBody(*m_document.analysis(), entry))
        Q_EMIT entered(entry);
    else
        setExpanded(entry, !m_expansion[entry]);
}

void Folding::setExpanded(int entry, bool expanded)
{
    if (entry <= Outline::root || entry >= std::ssize(m_expansion) || m_expansion[entry] == expanded
        || m_document.outline()[entry].kind != Outline::Kind::Group)
        return;
    m_expansion[entry] = expanded;
    announce(entry);
}

void Folding::setAllExpanded(bool expanded)
{
    for (EntryId id = 1; id < std::ssize(m_expansion); ++id)
        m_expansion[id] = expanded && m_document.outline()[id].kind == Outline::Kind::Group;
    announce(visible(m_selection.entry()));
}

void Folding::setExpansion(Expansion expansion)
{
    if (std::exchange(m_expansion, std::move(expansion)) != m_expansion)
        Q_EMIT changed(noEntry);
}

void Folding::announce(EntryId anchor)
{
    Q_EMIT changed(anchor);
    if (const auto shown = visible(m_selection.entry()); shown != m_selection.entry())
        m_selection.select(shown);
}

} // namespace tensorscope
