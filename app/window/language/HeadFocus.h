#pragma once

#include "app/window/editing/ChangeList.h"
#include "app/window/inspector/ClassList.h"

namespace tensorscope {

/// Where one token looks in the head that the inspector shows: the picked row's token, or else the last.
class HeadFocus : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    /// Empty unless the inspector shows a head over words.
    Q_PROPERTY(QString title MEMBER m_title NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::ShareRow> keys MEMBER m_keys NOTIFY changed)
    Q_PROPERTY(bool canSilence READ canSilence NOTIFY changed)
    Q_PROPERTY(bool silenced READ isSilenced NOTIFY changed)

public:
    HeadFocus(const Collaborators& collaborators, Inspector& inspector, ChangeList& changes);

    /// Zeroes the head's values, as a change.
    Q_INVOKABLE void silence();
    /// Picks the cell of one of `keys`.
    Q_INVOKABLE void pick(int key);
    bool canSilence() const { return !m_title.isEmpty() && block() >= 0; }
    bool isSilenced() const;

Q_SIGNALS:
    void changed();

private:
    void refresh();
    /// -1 unless it is a block of a built decoder.
    int block() const;

    Inspector& m_inspector;
    ChangeList& m_changes;
    std::pair<std::weak_ptr<const TensorView>, std::int64_t> m_row; ///< with the position of its first cell
    QString m_title;
    QList<ShareRow> m_keys;
};

} // namespace tensorscope
