#pragma once

#include "app/window/state/Prompt.h"
#include "app/window/state/Samples.h"
#include "app/window/work/Jobs.h"
#include "core/formats/Opening.h"
#include "core/inputs/InputChoices.h"
#include "core/session/Analysis.h"
#include "core/session/Loading.h"

#include <QJSValue>

namespace tensorscope {

/// A model to open, and what to do with it at once.
struct Opening {
    QString file;
    std::vector<std::string> inputs; ///< as for --input
    std::vector<std::string> shapes; ///< as for --shape
    QStringList examples; ///< pictures to offer as its input
    std::optional<InputChoices> choices; ///< in place of `inputs` and `shapes`
    bool run = false;
    bool backward = false;
    bool revises = false; ///< whether it is the open model after an edit, so that the view should stay as it is
    bool trusted = false; ///< whether a PyTorch file's code may run without asking
    bool keepsPrecision = false; ///< whether the window's counts in place of a workspace's
    std::shared_ptr<const ModelFile> source; ///< set once the file is open
    // These are set too, if it is a workspace or a recorded run.
    std::shared_ptr<const Workspace> workspace;
    std::shared_ptr<const Recording> recording;
    std::vector<std::string> misfits;
    QString tokenizer; ///< in place of the model's own
    std::optional<Text> text; ///< by default a sentence of ours, for a model that takes one and is given nothing
    QString against; ///< what to compare it with, as for Session::compare()
    bool isUnpacked = false; ///< whether its files are temporary, and last as long as `workspace` does
};

/// The open model. One that fails to open leaves the one before it in place.
class Document : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool isOpen READ isOpen NOTIFY replaced)
    Q_PROPERTY(QString name READ name NOTIFY replaced)
    Q_PROPERTY(QString summary READ summary NOTIFY analysisChanged)
    Q_PROPERTY(QString warning READ warning NOTIFY analysisChanged)
    Q_PROPERTY(QList<tensorscope::Sample> samples READ samples CONSTANT)
    Q_PROPERTY(bool revises READ revises NOTIFY replaced)
    Q_PROPERTY(bool unsaved READ isUnsaved NOTIFY unsavedChanged)
    Q_PROPERTY(tensorscope::Prompt* question READ question CONSTANT)

public:
    explicit Document(Jobs& jobs);

    /// Asks first, if that would lose changed weights.
    void open(const Opening& opening);
    void openFile(const QString& file) { open({.file = file}); }
    /// Opens and runs one of samples().
    Q_INVOKABLE void openSample(int index) { open(openingOfSample(index)); }
    /// Reads the file again.
    Q_INVOKABLE void reload();
    /// The same, with another tokenizer.
    void useTokenizer(const QString& file);
    Q_INVOKABLE void close();
    /// Closes the model for good, and then calls `then` if that is a function. It asks first, as open() does.
    Q_INVOKABLE void abandon(const QJSValue& then = {});
    /// Shows a model that is at hand, such as a part of the open one.
    void adopt(const Opening& opening, std::shared_ptr<const Analysis> analysis);

    bool isOpen() const { return m_analysis != nullptr; }
    const Opening& opening() const { return m_opening; }
    bool revises() const { return m_opening.revises; }
    const std::shared_ptr<const Analysis>& analysis() const { return m_analysis; }
    /// These two need an open model.
    const Graph& graph() const { return m_analysis->graph(); }
    const Outline& outline() const { return *m_analysis->outline; }
    /// Takes an analysis of the same model for other input shapes.
    void setAnalysis(std::shared_ptr<const Analysis> analysis);
    /// Its host is for any work beside the run, which so stays out of the run's figures.
    const Analyser& analyser() const { return m_analyser; }
    const std::shared_ptr<Backend>& scratch() const { return m_analyser.host; }

    /// Whether the model from a file has weights or changes that no file has.
    bool isUnsaved() const { return m_unsaved; }
    void setUnsaved(bool unsaved);
    Prompt* question() { return &m_question; }

    QString name() const;
    /// "10 layers · 12.7 k parameters · 2.0 MFLOP".
    QString summary() const;
    /// Says which operators cannot run, or where shapes conflict; empty if all is well.
    QString warning() const;
    static QList<Sample> samples() { return builtInSamples(); }

Q_SIGNALS:
    /// A model has been asked for.
    void requested();
    /// The last moment at which every view still shows the open model.
    void leaving(const tensorscope::Opening& next);
    /// Comes before replaced(), so that nothing still holds the last model's ids when views look at the next.
    void closing();
    /// Another model is open, or none.
    void replaced();
    /// Follows replaced() and analysisChanged().
    void adopted();
    void analysisChanged();
    void unsavedChanged();
    /// The model from a file is closed, and will not come back.
    void abandoned();

private:
    void unlessUnsaved(const std::function<void()>& action);
    void read(const Opening& opening);

    Jobs& m_jobs;
    Analyser m_analyser;
    Opening m_opened; ///< from a file
    Opening m_opening;
    std::shared_ptr<const Analysis> m_analysis;
    QString m_reading; ///< the name of the file that was last asked for
    Prompt m_question;
    bool m_unsaved = false;
};

} // namespace tensorscope
