#pragma once

#include "app/window/ValueTypes.h"

#include <QFont>
#include <QObject>
#include <QUrl>

namespace tensorscope {

/// A page of the manual, which is built into the program, and the way that led to it.
class ManualPage : public QObject {
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QFont font MEMBER m_font NOTIFY changed)
    Q_PROPERTY(bool dark MEMBER m_dark NOTIFY changed)
    /// Without its pictures.
    Q_PROPERTY(QString html READ html NOTIFY changed)
    /// The heading that the last link named; may be empty.
    Q_PROPERTY(QString heading READ heading NOTIFY changed)
    Q_PROPERTY(bool canGoBack READ canGoBack NOTIFY changed)

public:
    /// Turns to another page, or opens a web address in the browser.
    Q_INVOKABLE void follow(const QString& link);
    Q_INVOKABLE void goBack();

    QString html() const;
    QString heading() const;
    bool canGoBack() const { return !m_trail.isEmpty(); }

Q_SIGNALS:
    void changed();

private:
    QUrl address() const { return m_trail.isEmpty() ? QUrl("qrc:/manual/README.md") : m_trail.back(); }
    QString markdown() const;

    QList<QUrl> m_trail;
    QFont m_font;
    bool m_dark = false;
};

} // namespace tensorscope
