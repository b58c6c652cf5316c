#pragma once

#include "app/window/inspector/Inspector.h"

namespace tensorscope {

/// Where on the input the picked cell looks: its receptive field or, in an attention map, its query's weights.
class CellOrigin : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool enabled READ isEnabled WRITE setEnabled NOTIFY changed)
    Q_PROPERTY(QString title READ title NOTIFY changed)
    Q_PROPERTY(QString text READ text NOTIFY changed)
    Q_PROPERTY(QVariant picture READ picture NOTIFY changed)
    Q_PROPERTY(bool hasPicture READ hasPicture NOTIFY changed)

public:
    CellOrigin(Jobs& jobs, const Debugger& debugger, Inspector& inspector);

    /// Hides it until another cell is picked.
    Q_INVOKABLE void dismiss();

    bool isEnabled() const { return m_enabled; }
    void setEnabled(bool enabled);
    /// Empty if there is nothing to show.
    QString title() const { return m_sight.title; }
    QString text() const { return m_sight.text; }
    QVariant picture() const;
    bool hasPicture() const { return !m_sight.picture.isNull(); }

Q_SIGNALS:
    void changed();

private:
    struct Sight {
        QString title;
        QString text;
        QImage picture;
    };

    static Sight fieldOf(const Snapshot& snapshot, ValueId value, std::int64_t cell);
    static Sight gazeOf(const Snapshot& snapshot, ValueId value, const Data& maps, std::int64_t cell);
    void refresh();
    void show(Sight sight);

    Jobs& m_jobs;
    const Debugger& m_debugger;
    Inspector& m_inspector;
    std::tuple<Setup, ValueId, std::int64_t, bool> m_subject;
    Sight m_sight;
    bool m_enabled = true;
};

} // namespace tensorscope
