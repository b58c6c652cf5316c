#pragma once

#include "app/window/ValueTypes.h"

#include <QQmlEngine>

namespace tensorscope {

/// The functions of formulas, or of scripts, that a text finds.
class FunctionSearch : public QObject {
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QString text MEMBER m_text NOTIFY changed)
    Q_PROPERTY(bool ofScripts MEMBER m_ofScripts NOTIFY changed)
    /// Each with its signature, its help and its name.
    Q_PROPERTY(QList<tensorscope::Choice> found READ found NOTIFY changed)

public:
    QList<Choice> found() const;

Q_SIGNALS:
    void changed();

private:
    QString m_text;
    bool m_ofScripts = false;
};

} // namespace tensorscope
