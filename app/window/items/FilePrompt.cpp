#include "app/window/items/FilePrompt.h"

#include "app/media/Palette.h"

#include <QAbstractItemView>
#include <QCompleter>
#include <QFileDialog>
#include <QQuickWindow>

namespace tensorscope {

FilePrompt::FilePrompt() = default;
FilePrompt::~FilePrompt() = default;

void FilePrompt::prepare(const QString& title)
{
    const auto folder = m_dialog ? m_dialog->directory().path() : QDir::currentPath();
    m_dialog = std::make_unique<QFileDialog>(nullptr, title, folder);
    m_dialog->setOption(QFileDialog::HideNameFilterDetails);
    m_dialog->resize(820, 520);
    // For where the desktop has no dialog of its own.
    if (const auto* window = qobject_cast<QQuickWindow*>(m_window)) {
        const auto& colours = Palette::of(window->color() == Palette::of(true).background);
        QPalette palette(colours.raised, colours.panel);
        palette.setColor(QPalette::Base, colours.background);
        palette.setColor(QPalette::Highlight, colours.blue);
        palette.setColor(QPalette::HighlightedText, inkOn(colours.blue));
        m_dialog->setPalette(palette);
    }
}

void FilePrompt::ask(const QString& title, const QStringList& filters, const QString& suggestion, const QJSValue& then)
{
    prepare(title);
    m_dialog->setNameFilters(filters);
    m_dialog->setFileMode(suggestion.isEmpty() ? QFileDialog::ExistingFile : QFileDialog::AnyFile);
    if (!suggestion.isEmpty()) {
        m_dialog->setAcceptMode(QFileDialog::AcceptSave);
        m_dialog->setDefaultSuffix(QFileInfo(suggestion).suffix());
        m_dialog->selectFile(suggestion);
    }
    show(then);
}

void FilePrompt::show(const QJSValue& then)
{
    connect(m_dialog.get(), &QFileDialog::fileSelected, this, [then](const QString& file) { then.call({file}); });
    // Qt's own dialog can leave its list of completions on the screen.
    connect(m_dialog.get(), &QDialog::finished, m_dialog.get(), [dialog = m_dialog.get()] {
        for (auto* completer : dialog->findChildren<QCompleter*>()) {
            completer->popup()->hide();
            completer->setWidget(nullptr);
        }
    });
    m_dialog->winId(); // Makes its window.
    m_dialog->windowHandle()->setTransientParent(qobject_cast<QWindow*>(m_window));
    m_dialog->open();
}

void FilePrompt::askFolder(const QString& title, const QJSValue& then)
{
    prepare(title);
    m_dialog->setFileMode(QFileDialog::Directory);
    m_dialog->setOption(QFileDialog::ShowDirsOnly);
    show(then);
}

} // namespace tensorscope
