#pragma once

#include "app/window/inspector/Inspector.h"
#include "core/session/Workspace.h"

namespace tensorscope {

struct WatchRow {
    VALUE_TYPE(WatchRow, watchRow);
    VALUE_FIELD(QString, headline); ///< the cell's value, or the mean; empty if the tensor is not there
    VALUE_FIELD(QString, range);
    VALUE_FIELD(QString, gradient);
    VALUE_FIELD(bool, alarming);
    VALUE_FIELD(QString, name);
    VALUE_FIELD(QVariant, picture);
    VALUE_FIELD(QString, was);
};

/// Tensors and cells that stay in view as the run, the input and the model change.
class WatchList : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QList<tensorscope::WatchRow> items MEMBER m_items NOTIFY changed)
    Q_PROPERTY(bool possible READ isPossible NOTIFY aimed)
    Q_PROPERTY(bool pinned READ isPinned NOTIFY aimed)

public:
    WatchList(const Collaborators& collaborators, Inspector& inspector);

    /// Pins the inspector's picked cell or else its tensor, or takes that pin away.
    Q_INVOKABLE void toggle();
    Q_INVOKABLE void remove(int index);
    Q_INVOKABLE void show(int index);

    bool isPossible() const;
    bool isPinned() const;
    const std::vector<WatchedTensor>& pins() const { return m_pins; }
    void setPins(std::vector<WatchedTensor> pins);

Q_SIGNALS:
    void changed();
    void aimed();
    void added();

private:
    static WatchRow read(const Snapshot& snapshot, const WatchedTensor& pin);
    WatchedTensor inspected() const;
    void refresh();
    void publish(const QList<WatchRow>& rows);

    Inspector& m_inspector;
    std::weak_ptr<const ModelFile> m_source;
    std::vector<WatchedTensor> m_pins;
    std::vector<std::pair<QString, QString>> m_headlines; ///< each pin's latest, and the one before that
    QList<WatchRow> m_items;
};

} // namespace tensorscope
