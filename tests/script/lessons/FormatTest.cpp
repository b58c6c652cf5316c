// How a lesson is read, shown and judged.
#include "app/script/Course.h"
#include "app/script/Judge.h"
#include "app/script/Markdown.h"
#include "tests/script/Scripts.h"
#include "tests/script/lessons/Suites.h"

#include <QFileInfo>

using namespace tensorscope;
using namespace tensorscope::test;

class FormatTest : public WithScripts {
    Q_OBJECT

    PosedQuestion posed(const QString& question)
    {
        const auto lesson = parseLesson("```js\nlet a = 2;\n```\n```question\n" + question + "\n```\n");
        Script script(m_host);
        script.run(requestFor(lesson.code));
        return pose(lesson.questions, script).at(0);
    }

    QString html(const QString& markdown) const
    {
        return htmlOfMarkdown(markdown,
            {toQt((m_folder / "course").string()),
                [](const QString& latex, bool isDisplayed) {
                    return latex.contains("odd") ? QString() : (isDisplayed ? "[[" : "[") + latex.toHtmlEscaped() + ']';
                },
                [](const QString& file, const QString& words) { return QFileInfo(file).fileName() + ':' + words; },
                [](const QString& file) { return QFileInfo(file).baseName() + ".html"; }});
    }

    /// The verdict, and after a colon its message.
    QString judged(const QString& typed, const std::vector<double>& right, const QStringList& choices = {})
    {
        const auto [verdict, message] = m_judge(typed, {.choices = choices, .right = {.numbers = right}});
        return QStringList{"open", "unreadable", "wrong", "right"}[static_cast<int>(verdict)] + ':' + message;
    }

    Judge m_judge;

private Q_SLOTS:
    static void readsALesson()
    {
        const auto lesson = parseLesson("# Title\nText.\n```text\n# kept\n```\n~~~js\nlet a = 2;\n~~~\nMore.\n"
                                        "```question\nask: Twice\n  a?\ncheck: 2 * a\nanswer: 8/2\n```\n");
        QCOMPARE(lesson.title, "Title");
        QCOMPARE(lesson.before, "Text.\n```text\n# kept\n```\n");
        QCOMPARE(lesson.codeLine, 6);
        QCOMPARE(lesson.questions.at(0).ask, "Twice a?");
        QCOMPARE(lesson.questions.at(0).stated, "8/2");
        VERIFY_REFUSED(parseLesson("# Only text"), "needs a block of code");
        VERIFY_REFUSED(parseLesson("```js\n1"), "never closed");
        VERIFY_REFUSED(parseLesson("```js\n1\n```\n```question\nask: What?\n```"), "check:");
        VERIFY_REFUSED(parseLesson("```js\n1\n```\n```question\nask: ?\ncheck: 1\nchoice: a\n```"), "2 to 26 choices");
    }

    void posesWithLiveValues()
    {
        const auto numeric = posed(R"(ask: {a}, `{a}`, $\frac{a}{\value{a}}$, ${a} or ${a})"
                                   "\ncheck: 2 * a");
        QCOMPARE(numeric.ask, R"(2, `{a}`, $\frac{a}{{2}}$, $2 or $2)");
        QCOMPARE(numeric.right.numbers, std::vector{4.0});
        const auto choice =
            posed("ask: ?\nchoice: 0\nchoice: {a}\nhint: One.\nhint: {a},\n too.\ncheck: a > 1 ? 'B' : 'A'");
        QCOMPARE(choice.choices, (QStringList{"0", "2"}));
        QCOMPARE(choice.hints, (QStringList{"One.", "2, too."}));
        QCOMPARE(choice.right.numbers, std::vector{1.0});
        // A number could count from 0 or from 1.
        QVERIFY(posed("ask: ?\nchoice: 0\nchoice: 1\ncheck: 1").right.failed);
        QVERIFY(posed("ask: ?\nchoice: 0\nchoice: 1\ncheck: 'C'").right.failed);
        QVERIFY(posed("ask: ?\ncheck: 'words'").right.failed);
    }

    void takesNumbersAsPeopleTypeThem()
    {
        const auto inf = std::numeric_limits<double>::infinity();
        const std::vector<std::pair<QString, std::vector<double>>> right{{"-1.86", {-1.861}}, {"−0.27", {-0.2749}},
            {"-1,86", {-1.861}}, {"1/3", {0.33333}}, {"2e-3", {0.002}}, {"[1, 0]", {1, 1e-9}}, {"1 -2", {1, -2}},
            {"1 - 2", {-1}}, {"1 -2", {-1}}, {"1 - 2, 3", {-1, 3}}, {"2×3", {2, 3}}, {"2x3x4", {2, 3, 4}}, {"2×3", {6}},
            {"(13, 64)", {13, 64}}, {"[[1, 2], [3, 4]]", {1, 2, 3, 4}}, {"[[1 2] [3 4]]", {1, 2, 3, 4}},
            {"1,2", {1, 2}}, {"1,5; 2,5", {1.5, 2.5}}, {"2*(0.3-1)", {-1.4}}, {"2(0.3-1)", {-1.4}},
            {"sqrt(2)", {1.41421}}, {"√16", {4}}, {"-2^2", {-4}}, {"2**-1", {0.5}}, {"2^3^2", {512}}, {"8/2/2", {2}},
            {"1 − 0.5²", {0.75}}, {"np.exp(1)/(1+e)", {0.73106}}, {"2pi", {6.28319}}, {"log(100)", {4.60517}},
            {"log10(100)", {2}}, {"25%", {0.25}}, {"[2, 4] / 2", {1, 2}}, {"tensor([1., 2.])", {1, 2}},
            {"0.1+0.2-0.3", {0}}, {"NaN", {std::nan("")}}, {"-inf", {-inf}}};
        for (const auto& [typed, numbers] : right)
            QCOMPARE(typed + ' ' + judged(typed, numbers), typed + " right:");
        const std::vector<std::pair<QString, double>> wrong{{"0", 0.004}, {"0.01", 0.006}, {"101", 100}, {"1.02", 1},
            {"1", std::nan("")}, {"1.5", inf}, {"0/0", 0}, {"1/0", 1e30}};
        for (const auto& [typed, number] : wrong)
            VERIFY_HAS(typed + ' ' + judged(typed, {number}), "wrong:Not yet");
    }

    void saysWhatIsAmiss()
    {
        QCOMPARE(judged(" ", {1}), "open:");
        QCOMPARE(judged("1.86", {-1.861}), "wrong:Nearly: check the sign.");
        QCOMPARE(judged("2, 4, 0", {2, -4, 0}), "wrong:Nearly: check the signs.");
        QCOMPARE(judged("2, 5, 0", {2, -4, 0}), "wrong:Not yet: 2 of the 3 are right.");
        QCOMPARE(judged("1", {1, 1}), "unreadable:Type 2 numbers, with commas between.");
        VERIFY_HAS(judged("(1", {1}), "unreadable:A bracket is not closed.");
        for (const auto& typed : QStringList{"one", "1 +", "1)", "constructor(1)", "alert(1)", "1 2", "[]",
                 QString(5000, '('), QString(5000, '-'), QString(200'000, '1')})
            VERIFY_HAS(judged(typed, {1}), "unreadable:");
        QCOMPARE(judged("b", {1}, {"x", "y"}), "right:");
        QCOMPARE(judged("A", {1}, {"x", "y"}), "wrong:Not that one.");
        VERIFY_HAS(judged("1", {1}, {"x", "y"}), "unreadable:");
    }

    void writesMarkdown()
    {
        QCOMPARE(html("*a* **b** `<c>` &copy;"), "<p><em>a</em> <strong>b</strong> <code>&lt;c&gt;</code> &copy;</p>");
        QCOMPARE(html("So $a_1 < b_1$. $$x*y*z$$ $odd$"),
            R"(<p>So [a_1 &lt; b_1]. </p><div class="formula" align="center">[[x*y*z]</div><p> <code>odd</code></p>)");
        QCOMPARE(html("$5 or $6, and $5-$6"), "<p>$5 or $6, and $5-$6</p>");
        VERIFY_HAS(html("| a | b |\n|---|--:|\n| 1 | $x$ |"), R"(<td align="left">1</td><td align="right">[x]</td>)");
    }

    void keepsALessonToItsFolder()
    {
        for (const auto* name : {"course/my art/a.png", "course/next.md", "secret.png", "secret.md", "courses/a.png"})
            m_folder.write(name, "x");
        std::filesystem::create_symlink(m_folder / "secret.png", m_folder / "course/link.png");
        QCOMPARE(html("![A *cat*](my%20art/a.png)"), "<p>a.png:A cat</p>");
        QCOMPARE(html("[on](next.md#top)"), R"(<p><a href="next.html">on</a></p>)");
        QCOMPARE(html("[web](<https://example.org/?a=1&amp;b=\"2\">)"),
            "<p><a href=\"https://example.org/?a=1&amp;b=%222%22\">web</a></p>");
        const auto secret = toQt((m_folder / "secret.png").string());
        for (const auto& source : QStringList{"../secret.png", "%2e%2e/secret.png", "../courses/a.png", "link.png",
                 secret, "file://" + secret, ":/samples/pictures/boot.png", "https://example.org/a.png",
                 "//example.org/a.png", "data:image/png;base64,AA", "gone.png"})
            QCOMPARE(html("![<x>](" + source + ')'), "<p>[&lt;x&gt;]</p>");
        for (const QString address : {"javascript:alert(1)", "JaVaScRiPt:alert(1)", "&#106;avascript:alert(1)",
                 "data:text/html,x", "file:///etc/passwd", "../secret.md", "my%20art/a.png"})
            QCOMPARE(html("[x](" + address + ')'), "<p>x</p>");
        QCOMPARE(html("<script>alert(1)</script> <img src=x>"),
            "<p>&lt;script&gt;alert(1)&lt;/script&gt; &lt;img src=x&gt;</p>");
        QCOMPARE(html("```\"><b>\n<i>\n```"), "<pre>&lt;i&gt;</pre>");
    }

    static void aFolderOfLessonsIsACourse()
    {
        const Scratch folder;
        const auto path = [&](const char* name) { return toQt((folder / name).string()); };
        for (const auto* name : {"c/10 last.md", "c/2 first.MD", "c/README.md", "model/usage.md"})
            folder.write(name, "\xEF\xBB\xBF```js\r\n1\r\n```\r\n");
        folder.write("c/1 syllabus.md", "# No code");
        folder.write("model/config.json", R"({"model_type": "llama"})");
        QCOMPARE(lessonsIn(path("c")), (QStringList{path("c/2 first.MD"), path("c/10 last.md")}));
        QVERIFY(isLessonOrCourse(path("c")) && !isLessonOrCourse(path("")) && !isLessonOrCourse(path("model")));
    }

    void givesScriptsALanguageModel()
    {
        const QString opening = "const lm = loadModel('sample:tiny-llama.gguf'); ";
        QCOMPARE(say(opening + "const ids = lm.encode('Zoë, hi', {special: false}); console.log(lm.decode(ids))"),
            "Zoë, hi");
        QCOMPARE(say(opening + "console.log(lm.tokens(lm.encode('The capital')).join('|'))"), "<s>|The|capital");
        VERIFY_HAS(say(opening + "lm.tokens([1.5])"), "whole");
        VERIFY_HAS(say(opening + "lm.weight('logits')"), "no weight called logits; it has model.");
        VERIFY_HAS(say("loadModel('sample:fashion-cnn.onnx').encode('a')"), "has no tokenizer");
    }
};

int testLessonFormat(int argc, char** argv)
{
    FormatTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "FormatTest.moc"
