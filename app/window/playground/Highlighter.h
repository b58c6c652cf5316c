#pragma once

#include "app/window/playground/ScriptDocument.h"

#include <QQmlEngine>
#include <QQuickTextDocument>
#include <QSyntaxHighlighter>

namespace tensorscope {

/// As completionAt() gives them.
struct Suggestions {
    VALUE_TYPE(Suggestions, suggestions);
    VALUE_FIELD(int, start);
    VALUE_FIELD(QList<tensorscope::Choice>, words); ///< each with its signature, its help and its name
    VALUE_FIELD(QString, call); ///< a line of help, or empty
};

/// What an editor needs beyond plain text: colours, the places of its lines, and completion.
class Highlighter : public QObject {
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QObject* document READ document WRITE setDocument NOTIFY changed)
    Q_PROPERTY(tensorscope::ScriptDocument::Notation notation MEMBER m_notation NOTIFY changed)
    Q_PROPERTY(bool dark MEMBER m_dark NOTIFY changed)
    /// Where each line lies, however it wraps.
    Q_PROPERTY(QList<QRectF> lines READ lines NOTIFY laidOut)

public:
    Highlighter();

    QObject* document() const { return m_document; }
    /// A TextEdit's textDocument.
    void setDocument(QObject* document);
    QList<QRectF> lines() const;
    /// Counted from 1.
    Q_INVOKABLE int lineAt(int position) const;
    /// Of its first row of text.
    Q_INVOKABLE double widthOf(int line) const;
    Q_INVOKABLE int startOf(int line) const;
    /// Changes only what differs, so that the cursor stays, in one step that can be undone. With `joins`, that step is
    /// part of the last.
    Q_INVOKABLE void rewrite(const QString& wanted, bool joins) const;
    Q_INVOKABLE tensorscope::Suggestions complete(int cursor, bool eager) const;

Q_SIGNALS:
    void changed();
    void laidOut();

private:
    Language language() const { return static_cast<Language>(m_notation); }
    QTextDocument* text() const { return m_document != nullptr ? m_document->textDocument() : nullptr; }

    QPointer<QQuickTextDocument> m_document;
    QPointer<QSyntaxHighlighter> m_colouring;
    ScriptDocument::Notation m_notation = ScriptDocument::Formulas;
    bool m_dark = true;
};

} // namespace tensorscope
