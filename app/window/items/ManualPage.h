#pragma once

#include "app/window/ValueTypes.h"

#include <QObject>
#include <QUrl>

namespace tensorscope {

/// A page of the manual, which is built into the program, and the way that led to it.
class ManualPage : public QObject {
    Q_OBJECT
    QML_ELEMENT
    /// Without its pictures.
    Q_PROPERTY(QString markdown READ markdown NOTIFY changed)
    /// The heading that the last link named; may be empty.
    Q_PROPERTY(QString heading READ heading NOTIFY changed)
    Q_PROPERTY(bool canGoBack READ canGoBack NOTIFY changed)

public:
    /// Turns to another page, or opens a web address in the browser.
    Q_INVOKABLE void follow(const QString& link);
    Q_INVOKABLE void goBack();

    QString markdown() const;
    QString heading() const;
    bool canGoBack() const { return !m_trail.isEmpty(); }

Q_SIGNALS:
    void changed();

private:
    QUrl address() const { return m_trail.isEmpty() ? QUrl("qrc:/manual/README.md") : m_trail.back(); }

    QList<QUrl> m_trail;
};

} // namespace tensorscope
