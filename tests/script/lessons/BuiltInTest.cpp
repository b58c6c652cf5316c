// The built-in lessons' answers, and what their texts claim, against tests/makers/record_lesson_cases.py.
#include "app/media/Latex.h"
#include "app/script/Course.h"
#include "app/script/Judge.h"
#include "app/script/Markdown.h"
#include "tests/script/Scripts.h"
#include "tests/script/lessons/Suites.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

std::vector<QJsonObject> recordedCases()
{
    std::vector<QJsonObject> cases;
    for (const auto& line : readScriptText(toQt(sourceFile("tests/data/script/lessons.jsonl").string())).split('\n')) {
        if (!line.isEmpty())
            cases.push_back(QJsonDocument::fromJson(line.toUtf8()).object());
    }
    return cases;
}

/// Empty if each number is PyTorch's to 1e-6 plus 1e-4 of the largest.
QString disagreement(const QString& what, const Answer& got, const QJsonArray& recorded)
{
    std::vector<double> wanted;
    double largest = 0;
    for (const auto& number : recorded) {
        wanted.push_back(number.isString() ? number.toString().toDouble() : number.toDouble());
        largest = std::isfinite(wanted.back()) ? std::max(largest, std::abs(wanted.back())) : largest;
    }
    const bool agrees = std::ranges::equal(got.numbers, wanted, [&](double a, double b) {
        return a == b || (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= 1e-6 + 1e-4 * largest;
    });
    return agrees
        ? QString()
        : what + " is " + got.text + ", not " + QJsonDocument(recorded).toJson(QJsonDocument::Compact).left(200);
}

} // namespace

class BuiltInTest : public WithScripts {
    Q_OBJECT

    /// Its formulas can be laid out, its links lead somewhere, and its expressions have values.
    static QStringList flawsOf(const Lesson& lesson, const std::vector<PosedQuestion>& questions)
    {
        QStringList flaws;
        QStringList texts{lesson.before, lesson.after};
        for (std::size_t i = 0; i < questions.size(); ++i) {
            const auto& [posed, written] = std::tie(questions[i], lesson.questions[i]);
            texts << posed.ask << posed.why << posed.hints << posed.choices;
            if (QString(posed.ask + posed.why).count('?') != QString(written.ask + written.why).count('?'))
                flaws << posed.ask + posed.why;
        }
        const MarkdownReader reader{.folder = builtInCourse,
            .formula =
                [&](const QString& latex, bool isDisplayed) {
                    if (!typesetLatex(latex, 16, isDisplayed))
                        flaws << latex;
                    return QString();
                },
            .refused = [&](const QString& message) { flaws << message; }};
        for (const auto& text : texts)
            htmlOfMarkdown(text, reader);
        return flaws;
    }

    Judge m_judge;

private Q_SLOTS:
    static void everyLessonHasRecordedAnswers()
    {
        QStringList recorded;
        for (const auto& each : recordedCases()) {
            if (each.contains("answers"))
                recorded.push_back(QString(":/lessons/%1.md").arg(each["lesson"].toString()));
        }
        QCOMPARE(builtInLessons(), recorded);
    }

    static void agreeWithPyTorch_data()
    {
        QTest::addColumn<QString>("backend");
        QTest::addColumn<QJsonObject>("recorded");
        for (const auto* backend : {"cpu", "vulkan"}) {
            for (const auto& each : recordedCases())
                QTest::addRow(
                    "%s %s %s", backend, qPrintable(each["lesson"].toString()), qPrintable(each["says"].toString()))
                    << backend << each;
        }
    }

    void agreeWithPyTorch()
    {
        QFETCH(QString, backend);
        QFETCH(const QJsonObject, recorded);
        static const bool hasVulkan = Devices(1).list().size() > 1;
        if (backend == "vulkan" && !hasVulkan)
            QSKIP("There is no Vulkan device.");
        m_backend = backend.toStdString();
        const auto file = QString(":/lessons/%1.md").arg(recorded["lesson"].toString());
        VERIFY_HAS(readScriptText(file), recorded["says"].toString());
        auto lesson = readLesson(file);
        const auto edits = recorded["edits"].toObject();
        for (const auto& old : edits.keys()) {
            QVERIFY2(lesson.code.count(old) == 1, qPrintable(old));
            lesson.code.replace(old, edits[old].toString());
        }
        Script script(m_host);
        const auto outcome = script.run(requestFor(lesson.code, lesson.language));
        QCOMPARE(outcome.error, "");
        QVERIFY(outcome.graph && outcome.loss != noValue);
        const auto values = recorded["values"].toObject();
        for (const auto& expression : values.keys())
            QCOMPARE(disagreement(expression, script.evaluate(expression), values[expression].toArray()), "");
        if (!recorded.contains("answers"))
            return;

        const auto posed = pose(lesson.questions, script);
        const auto answers = recorded["answers"].toArray();
        QCOMPARE(std::ssize(posed), answers.size());
        for (int i = 0; i < answers.size(); ++i) {
            if (answers[i].isString())
                QCOMPARE(posed[i].right.text, answers[i].toString());
            else
                QCOMPARE(disagreement(posed[i].ask, posed[i].right, answers[i].toArray()), "");
            QVERIFY2(m_judge(lesson.questions[i].stated, posed[i]).verdict == Judgement::Verdict::Right,
                qPrintable(posed[i].ask));
        }
        QCOMPARE(flawsOf(lesson, posed).join('\n'), "");
    }
};

int testBuiltInLessons(int argc, char** argv)
{
    BuiltInTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "BuiltInTest.moc"
