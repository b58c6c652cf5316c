#pragma once

#include "app/window/inspector/ClassList.h"

namespace tensorscope {

struct ClassChange {
    VALUE_TYPE(ClassChange, classChange);
    VALUE_FIELD(QString, name);
    VALUE_FIELD(QString, before);
    VALUE_FIELD(QString, after);
    VALUE_FIELD(bool, rises);
};

/// What the changes do to the outputs, against the unchanged model on the same inputs and device.
class ChangeEffect : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QString summary MEMBER m_summary NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::ClassChange> classes MEMBER m_classRows NOTIFY changed)
    Q_PROPERTY(QVariantList pictures MEMBER m_pictures NOTIFY changed)

public:
    ChangeEffect(const Collaborators& collaborators, const ClassList& classes);

Q_SIGNALS:
    void changed();

private:
    struct Finding;

    void refresh();
    void show(const Snapshot& snapshot, const Finding& finding);

    const ClassList& m_classes;
    Setup m_described;
    QString m_summary;
    QList<ClassChange> m_classRows;
    QVariantList m_pictures; ///< plots of the output that moves most: before, after and the difference
};

} // namespace tensorscope
