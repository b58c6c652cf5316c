#pragma once

#include <QProcess>
#include <QTest>

namespace tensorscope::test {

/// The interpreter that the product would use.
inline QString python()
{
    return qEnvironmentVariable("TENSORSCOPE_PYTHON", "python3");
}

/// Empty if the program ends well; else what it printed.
inline std::string pythonComplaint(const std::string& program, const std::vector<std::string>& arguments = {})
{
    QStringList all{"-c", QString::fromStdString(program)};
    for (const auto& argument : arguments)
        all << QString::fromStdString(argument);
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.start(python(), all);
    const bool ended = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit;
    return ended && process.exitCode() == 0 ? "" : "Python failed: " + process.readAll().toStdString();
}

inline bool pythonHas(const std::vector<std::string>& modules)
{
    return pythonComplaint("import importlib.util as u, sys; assert all(map(u.find_spec, sys.argv[1:]))", modules)
        .empty();
}

} // namespace tensorscope::test

/// Skips the test, saying why, unless the interpreter has these modules. With TENSORSCOPE_REQUIRE_PYTHON, fails it.
#define NEEDS_PYTHON(...)                                                                                              \
    do {                                                                                                               \
        if (!tensorscope::test::pythonHas({__VA_ARGS__})) {                                                            \
            const char* const lack = "TENSORSCOPE_PYTHON (or python3) lacks one of " #__VA_ARGS__;                     \
            QVERIFY2(qEnvironmentVariableIsEmpty("TENSORSCOPE_REQUIRE_PYTHON"), lack);                                 \
            QSKIP(lack);                                                                                               \
        }                                                                                                              \
    } while (false)
