#include "app/python/Helper.h"

#include "app/desktop/Strings.h"
#include "core/formats/Files.h"
#include "core/system/System.h"

#include <QDir>
#include <QProcess>
#include <QStandardPaths>
#include <nlohmann/json.hpp>

namespace tensorscope {
namespace {

constexpr int pollMilliseconds = 50;
/// How long a cancelled helper has to remove its drafts.
constexpr int graceMilliseconds = 1500;
constexpr qsizetype longestComplaint = 4096;
constexpr auto howToInstall = "`python3 -m pip install torch`";

std::map<QString, QByteArray> helperFiles()
{
    std::map<QString, QByteArray> files;
    for (const auto& entry : QDir(":/python/tensorscope").entryInfoList(QDir::Files)) {
        if (QFile file(entry.filePath()); file.open(QIODevice::ReadOnly))
            files[entry.fileName()] = file.readAll();
    }
    return files;
}

QString findPython(const std::string& subject)
{
    const auto runnable = [](const QString& name) {
        return QStandardPaths::findExecutable(name.contains('/') ? QFileInfo(name).absoluteFilePath() : name);
    };
    if (const auto named = qEnvironmentVariable("TENSORSCOPE_PYTHON"); !named.isEmpty()) {
        if (const auto path = runnable(named); !path.isEmpty())
            return path;
        fail("{}: this needs Python, but TENSORSCOPE_PYTHON is {}, which is no program; set it to a "
             "Python in which you have run {}",
            subject, named.toStdString(), howToInstall);
    }
    for (const auto* name : {"python3", "python"}) {
        if (const auto path = runnable(name); !path.isEmpty())
            return path;
    }
    fail("{}: this needs Python, and there is none on the PATH; install Python 3.10 or later and run "
         "{}, or set TENSORSCOPE_PYTHON to a Python that has those",
        subject, howToInstall);
}

/// What a running helper has said.
class Transcript {
public:
    void read(QProcess& process, const Progress& progress)
    {
        m_complaints = (m_complaints + process.readAllStandardError()).right(longestComplaint);
        const QByteArray mark = "@tensorscope ";
        while (process.canReadLine()) {
            const auto line = process.readLine();
            if (!line.startsWith(mark))
                continue;
            auto said = nlohmann::json::parse(line.mid(mark.size()).toStdString(), nullptr, false);
            if (said.contains("error"))
                m_refusal = std::move(said);
            else if (said.is_object())
                progress.report(said.value("share", 0.0), said.value("stage", ""));
        }
    }

    [[noreturn]] void throwFailure(const QProcess& process, const std::string& subject) const
    {
        if (!m_refusal.is_null()) {
            const auto message = fmt::format("{}: {}", subject, m_refusal.value("error", ""));
            std::vector<ShapesNeeded::Input> inputs;
            for (const auto& input : m_refusal.value("inputs", nlohmann::json()))
                inputs.push_back({input.value("name", ""), input.value("shape", "")});
            if (inputs.empty())
                throw Error(message);
            throw ShapesNeeded(message, inputs);
        }
        const auto last = m_complaints.trimmed().split('\n').last().trimmed().toStdString();
        fail("{}: the Python helper {} in {}{}{}", subject,
            process.exitStatus() == QProcess::CrashExit ? "crashed or was killed"
                                                        : fmt::format("ended with status {}", process.exitCode()),
            process.program().toStdString(), last.empty() ? "" : ": ", last);
    }

private:
    nlohmann::json m_refusal;
    QByteArray m_complaints;
};

} // namespace

QByteArray helperVersion()
{
    QByteArray all;
    for (const auto& [name, text] : helperFiles())
        all += text;
    return all;
}

void runHelper(const QStringList& arguments, const std::string& subject, const Progress& progress)
{
    const auto python = findPython(subject);
    const WorkFolder folder(subject);
    try {
        QDir(fromPath(folder.path())).mkdir("tensorscope");
        for (const auto& [name, text] : helperFiles())
            writeFile(folder / "tensorscope" / toPath(name), std::as_bytes(std::span(text)));
        // As a script, it puts this folder first on Python's path, where a module would put the current one.
        writeFile(folder / "helper.py", "from tensorscope.helper import main\nraise SystemExit(main())\n");
    } catch (const Error& error) {
        fail("{}: cannot unpack the Python helper: {}", subject, error.what());
    }

    QProcess process;
    auto environment = QProcessEnvironment::systemEnvironment();
    // PyTorch leaves folders of its own there.
    environment.insert("TMPDIR", fromPath(folder.path()));
    process.setProcessEnvironment(environment);
    process.setStandardInputFile(QProcess::nullDevice());
    process.setChildProcessModifier(host_system::endWithParent);
    process.start(python, QStringList{fromPath(folder / "helper.py")} + arguments);
    if (!process.waitForStarted())
        fail("{}: cannot start {}: {}", subject, python.toStdString(), process.errorString().toStdString());

    Transcript transcript;

    while (process.state() != QProcess::NotRunning && !progress.cancelled()) {
        process.waitForFinished(pollMilliseconds);
        transcript.read(process, progress);
    }
    if (process.state() == QProcess::NotRunning && process.exitStatus() == QProcess::NormalExit
        && process.exitCode() == 0)
        return;
    if (!progress.cancelled())
        transcript.throwFailure(process, subject);
    process.terminate();
    if (!process.waitForFinished(graceMilliseconds)) {
        process.kill();
        process.waitForFinished();
    }
    fail("{}: it was cancelled, and nothing was written", subject);
}

} // namespace tensorscope
