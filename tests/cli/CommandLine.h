#pragma once

#include "tests/support/Checks.h"
#include "tests/support/Scratch.h"

#include <QJsonDocument>
#include <QJsonValue>
#include <QProcess>

namespace tensorscope::test {

using Words = std::vector<std::string>;

struct Outcome {
    int status = -1; ///< -1 for a crash or a hang
    QByteArray out;
    QByteArray errors;

    QJsonValue operator[](const char* key) const { return QJsonDocument::fromJson(out)[key]; }

    /// Empty if the program exited with 2 and one line that has all the words.
    std::string unlessRefusal(std::initializer_list<const char*> words) const
    {
        const bool named = std::ranges::all_of(words, [&](const char* word) { return errors.contains(word); });
        return status == 2 && errors.count('\n') == 1 && named ? "" : fmt::format("exit {}: {}", status, errors.data());
    }
};

/// For tests of the real program, which gets no display and a cache of its own.
class WithCommandLine : public QObject {
protected:
    /// For init().
    void resetEnvironment()
    {
        m_environment = QProcessEnvironment::systemEnvironment();
        for (const auto* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_RUNTIME_DIR"})
            m_environment.remove(name);
        m_environment.insert("XDG_CACHE_HOME", QString::fromStdString(m_folder / "cache"));
    }

    void start(QProcess& process, const Words& arguments) const
    {
        process.setProcessEnvironment(m_environment);
        QStringList list;
        for (const auto& argument : arguments)
            list << QString::fromStdString(argument);
        process.start(TENSORSCOPE_CLI, list);
    }

    static Outcome outcomeOf(QProcess& process)
    {
        process.closeWriteChannel();
        const bool ended = process.waitForFinished(120'000) && process.exitStatus() == QProcess::NormalExit;
        return {ended ? process.exitCode() : -1, process.readAllStandardOutput(), process.readAllStandardError()};
    }

    Outcome call(const Words& arguments, const QByteArray& input = {}) const
    {
        QProcess process;
        start(process, arguments);
        process.write(input);
        return outcomeOf(process);
    }

    Scratch m_folder;
    QProcessEnvironment m_environment;
};

} // namespace tensorscope::test
