#pragma once

#include <QJSValue>
#include <QObject>
#include <QQmlEngine>
#include <QWindow>

class QFileDialog;

namespace tensorscope {

/// Asks for a file with the desktop's dialog, or else with Qt Widgets'. Qt Quick's own has no field for a new file's
/// name before Qt 6.5.
class FilePrompt : public QObject {
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QObject* window MEMBER m_window NOTIFY windowChanged)

public:
    FilePrompt();
    ~FilePrompt() override;

    /// Calls `then` with the path, unless the dialog is cancelled. With a suggested name, it asks for a file to save.
    Q_INVOKABLE void ask(
        const QString& title, const QStringList& filters, const QString& suggestion, const QJSValue& then);
    Q_INVOKABLE void askFolder(const QString& title, const QJSValue& then);

Q_SIGNALS:
    void windowChanged();

private:
    void prepare(const QString& title);
    void show(const QJSValue& then);

    QObject* m_window = nullptr;
    std::unique_ptr<QFileDialog> m_dialog;
};

} // namespace tensorscope
