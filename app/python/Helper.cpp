#include "app/python/Helper.h"

#include "app/desktop/Strings.h"
#include "core/operators/Registry.h"
#include "core/system/System.h"

#include <QDir>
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

} // namespace

QByteArray helperVersion()
{
    QByteArray all;
    for (const auto& [name, text] : helperFiles())
        all += text;
    return all;
}

QString operatorsFlag()
{
    QStringList names;
    for (const auto* entry : standardOperators()->all()) {
        if (entry->vocabulary == "aten")
            names << toQt(entry->name);
    }
    return "--operators=" + names.join(',');
}

HelperProcess::HelperProcess(const std::string& subject)
    : m_subject(subject), m_python(findPython(subject)), m_folder(subject)
{
    try {
        QDir(fromPath(m_folder.path())).mkdir("tensorscope");
        for (const auto& [name, text] : helperFiles())
            writeFile(m_folder / "tensorscope" / toPath(name), std::as_bytes(std::span(text)));
        // As a script, it puts this folder first on Python's path, where a module would put the current one.
        writeFile(m_folder / "helper.py", "from tensorscope.helper import main\nraise SystemExit(main())\n");
    } catch (const Error& error) {
        fail("{}: cannot unpack the Python helper: {}", subject, error.what());
    }
}

void HelperProcess::start(const QStringList& arguments)
{
    auto environment = QProcessEnvironment::systemEnvironment();
    // PyTorch leaves folders of its own there.
    environment.insert("TMPDIR", fromPath(m_folder.path()));
    // Otherwise, to ask whether there is a GPU starts CUDA, which then fails after a fork.
    environment.insert("PYTORCH_NVML_BASED_CUDA_CHECK", "1");
    m_process.setProcessEnvironment(environment);
    m_process.setChildProcessModifier(host_system::endWithParent);
    m_process.start(m_python, QStringList{fromPath(m_folder / "helper.py")} + arguments);
    if (!m_process.waitForStarted())
        fail("{}: cannot start {}: {}", m_subject, m_python.toStdString(), m_process.errorString().toStdString());
}

void HelperProcess::read(const Progress& progress)
{
    m_complaints = (m_complaints + m_process.readAllStandardError()).right(longestComplaint);
    const QByteArray mark = "@tensorscope ";
    while (m_process.canReadLine()) {
        const auto line = m_process.readLine();
        if (!line.startsWith(mark))
            continue;
        const auto said = nlohmann::json::parse(line.mid(mark.size()).toStdString(), nullptr, false);
        if (said.contains("error"))
            m_refusal = said.dump();
        else if (said.is_object())
            progress.report(said.value("share", 0.0), said.value("stage", ""));
    }
}

void HelperProcess::throwFailure() const
{
    if (!m_refusal.empty()) {
        const auto refusal = nlohmann::json::parse(m_refusal);
        const auto message = fmt::format("{}: {}", m_subject, refusal.value("error", ""));
        std::vector<ShapesNeeded::Input> inputs;
        for (const auto& input : refusal.value("inputs", nlohmann::json()))
            inputs.push_back({input.value("name", ""), input.value("shape", "")});
        if (inputs.empty())
            throw Error(message);
        throw ShapesNeeded(message, inputs);
    }
    const auto last = m_complaints.trimmed().split('\n').last().trimmed().toStdString();
    fail("{}: the Python helper {} in {}{}{}", m_subject,
        m_process.exitStatus() == QProcess::CrashExit ? "crashed or was killed"
                                                      : fmt::format("ended with status {}", m_process.exitCode()),
        m_python.toStdString(), last.empty() ? "" : ": ", last);
}

void HelperProcess::stop()
{
    if (m_process.state() == QProcess::NotRunning)
        return;
    m_process.terminate();
    if (!m_process.waitForFinished(graceMilliseconds)) {
        m_process.kill();
        m_process.waitForFinished();
    }
}

void runHelper(const QStringList& arguments, const std::string& subject, const Progress& progress)
{
    HelperProcess helper(subject);
    auto& process = helper.process();
    process.setStandardInputFile(QProcess::nullDevice());
    helper.start(arguments);
    while (process.state() != QProcess::NotRunning && !progress.cancelled()) {
        process.waitForFinished(pollMilliseconds);
        helper.read(progress);
    }
    if (process.state() == QProcess::NotRunning && process.exitStatus() == QProcess::NormalExit
        && process.exitCode() == 0)
        return;
    if (!progress.cancelled())
        helper.throwFailure();
    helper.stop();
    fail("{}: it was cancelled, and nothing was written", subject);
}

} // namespace tensorscope
