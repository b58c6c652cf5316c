#pragma once

#include "app/window/state/Selection.h"

namespace tensorscope {

/// Which groups are open, in the graph and the outline alike. It keeps the selection in view.
class Folding : public QObject {
    Q_OBJECT
    QML_ANONYMOUS

public:
    Folding(Document& document, Selection& selection);

    const Expansion& expansion() const { return m_expansion; }
    /// The entry, or the collapsed group that hides it; noEntry for noEntry.
    EntryId visible(EntryId entry) const;

    Q_INVOKABLE void toggle(int entry);
    Q_INVOKABLE void setExpanded(int entry, bool expanded);
    Q_INVOKABLE void setAllExpanded(bool expanded);
    /// For a model that has just opened.
    void setExpansion(Expansion expansion);

Q_SIGNALS:
    /// `anchor` is the entry that should stay where it is on the screen, or noEntry.
    void changed(int anchor);
    /// A layer that has a body is to be opened.
    void entered(int entry);

private:
    void reveal();
    void announce(EntryId anchor);

    Document& m_document;
    Selection& m_selection;
    Expansion m_expansion;
};

} // namespace tensorscope
