#pragma once

#include "app/window/ValueTypes.h"

#include <QObject>

#include <functional>

namespace tensorscope {

/// Something that the window must ask before it goes on. A later question replaces an earlier one.
class Prompt : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("The document has the prompt")
    Q_PROPERTY(bool isOpen READ isOpen NOTIFY changed)
    Q_PROPERTY(QString title READ title NOTIFY changed)
    Q_PROPERTY(QString text READ text NOTIFY changed)
    Q_PROPERTY(QString yes READ yes NOTIFY changed)
    Q_PROPERTY(bool offersSaving READ offersSaving NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::NamedValue> fields READ fields NOTIFY changed)

public:
    struct Wording {
        QString title;
        QString text;
        QString yes; ///< the button that goes on
        QList<NamedValue> fields; ///< to be filled in
        bool offersSaving = false; ///< whether saving the model is another way to say yes
    };

    /// `then` gets the fields' values, and is not called if the answer is no.
    void ask(Wording wording, std::function<void(const QStringList&)> then);
    Q_INVOKABLE void accept(const QStringList& values);
    Q_INVOKABLE void decline();

    bool isOpen() const { return m_then != nullptr; }
    const QString& title() const { return m_wording.title; }
    const QString& text() const { return m_wording.text; }
    const QString& yes() const { return m_wording.yes; }
    bool offersSaving() const { return m_wording.offersSaving; }
    const QList<NamedValue>& fields() const { return m_wording.fields; }

Q_SIGNALS:
    void changed();

private:
    Wording m_wording;
    std::function<void(const QStringList&)> m_then;
};

} // namespace tensorscope
