#pragma once

#include "app/desktop/Strings.h"
#include "app/script/Script.h"
#include "tests/support/Checks.h"
#include "tests/support/Scratch.h"

namespace tensorscope::test {

/// Runs scripts in a folder of their own.
class WithScripts : public QObject {
protected:
    Request requestFor(const QString& text, Language language = Language::JavaScript) const
    {
        return {.text = text,
            .language = language,
            .folder = toQt((m_folder / "").string()),
            .backend = m_backend,
            .wantsGraph = true};
    }

    Outcome run(const QString& text, Language language = Language::JavaScript)
    {
        return Script(m_host).run(requestFor(text, language));
    }

    static QString printed(const Outcome& outcome)
    {
        QStringList lines;
        for (const auto& line : outcome.report.console)
            lines.push_back(line.text);
        if (!outcome.error.isEmpty())
            lines.push_back(QString("%1: %2").arg(outcome.errorLine).arg(outcome.error));
        return lines.join('\n');
    }

    /// What it printed, and then its error after the error's line.
    QString say(const QString& text, Language language = Language::JavaScript) { return printed(run(text, language)); }

    ScriptHost m_host{2};
    Scratch m_folder;
    std::string m_backend = "cpu";
};

/// Fails the test unless a text has a part.
#define VERIFY_HAS(text, part)                                                                                         \
    do {                                                                                                               \
        const QString& wholeText = text;                                                                               \
        QVERIFY2(wholeText.contains(part), qPrintable(wholeText));                                                     \
    } while (false)

} // namespace tensorscope::test
