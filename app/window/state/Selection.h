#pragma once

#include "app/window/state/Document.h"

namespace tensorscope {

/// The one entry of the outline that every view marks and the inspector shows.
class Selection : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(int entry READ entry NOTIFY changed)

public:
    explicit Selection(Document& document);

    EntryId entry() const { return m_entry; }
    /// noLayer unless the entry is a single layer.
    LayerId layer() const;
    /// Anything that is no entry selects nothing.
    Q_INVOKABLE void select(int entry, bool bringsIntoView = true);
    /// By a layer's or a tensor's name, or a path such as "block/relu". False if nothing has that name.
    bool selectNamed(const QString& name);

Q_SIGNALS:
    void changed();
    /// Also when it was selected already: views bring it into view.
    void chosen();

private:
    Document& m_document;
    EntryId m_entry = noEntry;
};

} // namespace tensorscope
