#pragma once

#include "app/script/Lesson.h"
#include "app/window/playground/Drafts.h"

#include <QFileSystemWatcher>

namespace tensorscope {

/// What the window is for at the moment, and the text in the editor: formulas, a script, Python or a lesson's.
/// Nothing typed is lost, so nothing is asked: a text comes back with its unsaved changes whenever it is opened again.
/// If its file has changed meanwhile, the file is shown, and the changes are set aside.
class ScriptDocument : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("The playground has the document")
    Q_PROPERTY(Mode mode READ mode WRITE setMode NOTIFY replaced)
    Q_PROPERTY(bool active READ isActive NOTIFY replaced)
    Q_PROPERTY(Notation notation READ notation WRITE showNotation NOTIFY replaced)
    Q_PROPERTY(bool isScript READ isScript NOTIFY replaced)
    Q_PROPERTY(QString extension READ extension NOTIFY replaced)
    Q_PROPERTY(QString text READ text NOTIFY replaced)
    Q_PROPERTY(QString key READ draftKey NOTIFY changed)
    Q_PROPERTY(QString name READ name NOTIFY changed)
    Q_PROPERTY(bool hasFile READ hasFile NOTIFY changed)
    Q_PROPERTY(bool modified READ isModified NOTIFY changed)
    /// Why another version of this text has been set aside; empty if none has.
    Q_PROPERTY(QString asideNotice READ asideNotice NOTIFY changed)

public:
    enum Mode : std::uint8_t { Model, Playground, Lessons };
    Q_ENUM(Mode)
    /// A Language, for QML.
    enum Notation : std::uint8_t { Formulas, JavaScript, Python };
    Q_ENUM(Notation)

    explicit ScriptDocument(Jobs& jobs);

    /// Whether a file is a script, formulas or a lesson, by its extension, or else a course. Python opens too, but
    /// may be meant as a model.
    static bool opens(const QString& file);
    Q_INVOKABLE void open(const QString& file);
    /// Goes back to the text that has no file.
    Q_INVOKABLE void close() { load(slot(), {}); }
    Q_INVOKABLE void edit(const QString& text);
    /// Drops the changes, and reads the file again.
    Q_INVOKABLE void revert();
    /// With no name, to its own file. That is never replaced if it has changed since it was read.
    Q_INVOKABLE void save(const QString& file = {});
    /// Shows the version that was set aside, and sets aside in turn any unsaved changes.
    Q_INVOKABLE void restoreAside();
    Q_INVOKABLE void discardAside();
    /// Copies the formulas into the untitled Python, whose unsaved text is set aside.
    Q_INVOKABLE void moveToPython();
    /// An edit that the editor did not make. If it `continues` the last, the two are undone together.
    void rewrite(const QString& text, bool continues);

    Mode mode() const { return m_mode; }
    void setMode(Mode mode);
    bool isActive() const { return m_mode != Model; }
    Language language() const { return page().original.language; }
    Notation notation() const { return static_cast<Notation>(language()); }
    /// Goes to the playground's text in that notation.
    void showNotation(Notation notation) { show(static_cast<Slot>(notation)); }
    /// Whether it is a program, in JavaScript or in Python.
    bool isScript() const { return language() != Language::Formula; }
    QString extension() const;
    const QString& text() const { return page().text; }
    QString name() const;
    /// Tells this text from every other.
    QString draftKey() const { return keyOf(slot()); }
    QString asideNotice() const;
    bool hasFile() const { return !page().file.isEmpty() && m_mode != Lessons; }
    const QString& file() const { return page().file; }
    /// Empty unless it is a file on disk.
    QString folder() const;
    bool isModified() const { return page().text != page().original.code; }
    /// Whether this is a script that was open when a window died, and so may have been the cause.
    bool isSuspect() const { return page().isSuspect; }
    /// Whether this is Python from a file that the person has not yet agreed to run.
    bool needsConsent() const { return language() == Language::Python && page().isForeign; }
    void trust();
    /// Outside the lessons, it has only code.
    const Lesson& lesson() const { return page().original; }

Q_SIGNALS:
    /// Another text is shown, or none.
    void replaced();
    void edited();
    void rewritten(bool continues);
    void changed();
    /// A file has been read or written.
    void visited(const QString& file);

private:
    enum Slot : std::uint8_t { OfFormulas, OfScript, OfPython, OfLesson };

    struct Page {
        QString file;
        Lesson original;
        QString text;
        bool isLoaded = false;
        bool isSuspect = false;
        bool isForeign = false;
        QStringList beingSaved;
    };

    Slot slot() const { return m_mode == Lessons ? OfLesson : m_playgroundSlot; }
    const Page& page() const { return m_pages[slot()]; }
    /// Reads a file, or for none takes the slot's example. Fails with the file named.
    static Lesson read(Slot slot, const QString& file);
    QString keyOf(Slot slot) const;
    void show(Slot slot);
    /// Gives a page a file's text, with its draft if that still belongs to it.
    void fill(Slot slot, const QString& file, const Lesson& original);
    /// Takes over what another program has written to a page's file.
    void follow(Slot slot);
    void watchFiles();
    void noteSaved(Slot slot, const QString& from, const QString& target, const QString& text);
    void load(Slot slot, const QString& file, bool isResumed = false);

    Jobs& m_jobs;
    Drafts m_drafts;
    QFileSystemWatcher m_watcher; ///< also owns the jobs that follow a file
    Mode m_mode = Model;
    Slot m_playgroundSlot = OfFormulas;
    std::array<Page, 4> m_pages;
    QSet<QString> m_trusted; ///< the files' texts that this window has written, or been told to run
};

} // namespace tensorscope
