#pragma once

#include "app/window/inspector/Inspector.h"

namespace tensorscope {

/// Where on the input the picked cell looks: its receptive field or, in an attention map, its query's weights.
class CellOrigin : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool enabled READ isEnabled WRITE setEnabled NOTIFY changed)
    Q_PROPERTY(QString title READ title NOTIFY changed)
    Q_PROPERTY(QString text READ text NOTIFY changed)
    Q_PROPERTY(QVariant picture READ picture NOTIFY changed)
    Q_PROPERTY(bool hasPicture READ hasPicture NOTIFY changed)

public:
    CellOrigin(const Collaborators& collaborators, Inspector& inspector);

    /// Hides it until another cell is picked.
    Q_INVOKABLE void dismiss();

    bool isEnabled() const { return m_enabled; }
    void setEnabled(bool enabled);
    /// Empty if there is nothing to show.
    QString title() const { return m_origin.title; }
    QString text() const { return m_origin.text; }
    QVariant picture() const { return QmlPicture::of(m_origin.picture); }
    bool hasPicture() const { return !m_origin.picture.isNull(); }

Q_SIGNALS:
    void changed();

private:
    struct Origin {
        QString title;
        QString text;
        QImage picture;
    };

    static Origin fieldOf(const Snapshot& snapshot, ValueId value, std::int64_t cell);
    static Origin attentionOf(const Snapshot& snapshot, ValueId value, const Tensor& maps, std::int64_t cell);
    void refresh();
    void show(Origin origin);

    Inspector& m_inspector;
    std::tuple<Setup, ValueId, std::int64_t, bool> m_subject;
    Origin m_origin;
    bool m_enabled = true;
};

} // namespace tensorscope
