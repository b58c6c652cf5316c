#pragma once

#include "app/window/playground/ControlList.h"
#include "app/window/playground/ScriptDocument.h"
#include "app/window/state/DeviceList.h"
#include "app/window/state/Prompt.h"
#include "core/session/Analysis.h"

namespace tensorscope {

/// A run, with what the window makes of it. Immutable.
struct ScriptRun {
    Outcome outcome;
    std::shared_ptr<const Analysis> analysis; ///< null if it has no graph
    std::vector<PosedQuestion> questions;
    QString text; ///< that was run
};

struct ConsoleRow {
    VALUE_TYPE(ConsoleRow, consoleRow);
    VALUE_FIELD(QString, text);
    VALUE_FIELD(int, kind); ///< a ConsoleLine::Kind
};

/// Runs the document's text on the scripts' lane whenever it or the device changes, and holds what it said
/// and drew. Python, which has no sandbox, runs only when run() is called.
class ScriptRunner : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool running READ isRunning NOTIFY runningChanged)
    Q_PROPERTY(bool held MEMBER m_held NOTIFY ran)
    Q_PROPERTY(QString error READ error NOTIFY ran)
    Q_PROPERTY(bool suggestsPython MEMBER m_suggestsPython NOTIFY ran)
    Q_PROPERTY(int errorLine READ errorLine NOTIFY marksChanged)
    Q_PROPERTY(QStringList shapes READ shapes NOTIFY marksChanged)
    Q_PROPERTY(bool awaitsRun READ awaitsRun NOTIFY marksChanged)
    Q_PROPERTY(QList<tensorscope::ConsoleRow> output READ output NOTIFY reported)
    Q_PROPERTY(QVariantList plots READ plots NOTIFY reported)

public:
    /// A run waits a moment while `isViewBusy`, so that a drag is drawn as it goes.
    ScriptRunner(Jobs& jobs, ScriptDocument& scriptDocument, ControlList& controls, DeviceList& devices, Prompt& prompt,
        std::function<bool()> isViewBusy);
    ~ScriptRunner() override;

    /// Runs at once, and lets the script write files. Python from elsewhere is asked about first.
    Q_INVOKABLE void run();
    /// Evaluates a line of the console.
    Q_INVOKABLE void ask(const QString& expression);
    /// Moves the controls that learn against their gradients, once the text as it stands has run.
    Q_INVOKABLE void descend(double rate);
    /// Lets scripts use a folder until the window closes.
    Q_INVOKABLE void allow(const QString& folder);
    Q_INVOKABLE void saveTrace(const QString& file);

    /// Starts the run that is wanted, if there is one and the view is ready for it.
    void startIfDue();

    bool isRunning() const { return m_running; }
    /// Whether a run is about to start.
    bool isDue() const { return m_patience.isActive() || m_restarting; }
    /// The latest that got past its syntax; may be null.
    const std::shared_ptr<const ScriptRun>& lastRun() const { return m_lastRun; }
    const QString& error() const { return m_error; }
    int errorLine() const { return m_errorLine <= linesAsRun() ? m_errorLine : 0; }
    /// Whether the text is Python that has not been run as it stands.
    bool awaitsRun() const { return isPython() && m_textRun != m_scriptDocument.text(); }
    /// By line number.
    QStringList shapes() const;
    QList<ConsoleRow> output() const;
    /// For PlotItem.
    QVariantList plots() const;

Q_SIGNALS:
    void runningChanged();
    void ran();
    void marksChanged();
    /// lastRun() is another.
    void lastRunChanged();
    void reported();

private:
    struct Interpreter;

    bool isPython() const { return m_scriptDocument.isActive() && m_scriptDocument.language() == Language::Python; }
    /// How many lines come before the first that has changed since it ran. What was said of later ones may be wrong.
    int linesAsRun() const;
    void warmUpPython();
    void restart();
    void request();
    void start(bool writes);
    void finish(const std::shared_ptr<const ScriptRun>& scriptRun);
    void report(std::shared_ptr<const Report> report);
    void setRunning(bool running);

    Jobs& m_jobs;
    ScriptDocument& m_scriptDocument;
    ControlList& m_controls;
    DeviceList& m_devices;
    Prompt& m_prompt;
    std::function<bool()> m_isViewBusy;
    std::shared_ptr<Interpreter> m_interpreter; ///< belongs to the scripts' lane
    QObject m_asker; ///< owns the console's jobs
    QObject m_stepper; ///< and the gradient steps'
    QTimer m_patience; ///< active while a run is wanted
    QStringList m_allowed;
    std::shared_ptr<const ScriptRun> m_lastRun;
    std::shared_ptr<const Report> m_report;
    std::vector<ConsoleLine> m_dialogue;
    QString m_error;
    std::optional<QString> m_textRun; ///< of the last run that was started
    std::optional<double> m_wantedRate; ///< of a gradient step that waits for a run
    int m_errorLine = 0;
    int m_serial = 0;
    bool m_running = false;
    bool m_restarting = false;
    bool m_held = false;
    bool m_suggestsPython = false;
    bool m_isStale = false; ///< whether the last run is of another text
};

} // namespace tensorscope
