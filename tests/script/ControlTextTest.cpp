// A moved slider or grid writes its value into the text.
#include "app/script/ControlText.h"
#include "app/script/Course.h"
#include "app/script/Lesson.h"
#include "tests/script/Scripts.h"

#include <QRandomGenerator>

using namespace tensorscope;
using namespace tensorscope::test;

class ControlTextTest : public WithScripts {
    Q_OBJECT

    QString moved(const QString& text, Language language, const QString& name, const std::vector<double>& values)
    {
        auto controls = run(text, language).report.controls;
        const auto control = std::ranges::find(controls, name, &Control::name);
        if (control == controls.end())
            return "no such control";
        control->value = Data::of(values, control->value.shape());
        return withControlValues(text, language, controls, {name});
    }

private Q_SLOTS:
    void formulasKeepTheirLayout()
    {
        const auto formula = [&](const QString& text, const std::vector<double>& values) {
            return moved(text, Language::Formula, "w", values);
        };
        QCOMPARE(formula("w = 2 # mine\nL = w^2", {-0.1}), "w = -0.1 # mine\nL = w^2");
        QCOMPARE(formula("a = 1; w = −2; L = a * w", {3}), "a = 1; w = 3; L = a * w");
        QCOMPARE(formula("w = [[1.50, -2], # top\n     [3, 4]]\nL = sum(w)", {1.5, 2, 3, 1e-7}),
            "w = [[1.50, 2], # top\n     [3, 1e-07]]\nL = sum(w)");
        QCOMPARE(formula("w = 2pi / 3; L = sin(w)", {1}), "w = 1; L = sin(w)");
        QCOMPARE(formula("w: 2x1\nL = sum(w)", {1, 2}), "w = [[1], [2]]\nL = sum(w)");
        QCOMPARE(formula("# square\nL = w^2", {3}), "# square\nw = 3\nL = w^2");
    }

    static void aStaleControlLeavesAComputedLineAlone()
    {
        const QString text = "x = 1\nw = x + 1";
        QCOMPARE(withControlValues(text, Language::Formula, {{"w", Data::scalar(5, DType::Float64)}}, {"w"}), text);
    }

    void scriptsKeepTheirLayout()
    {
        const auto script = [&](const QString& text, const std::vector<double>& values) {
            return moved(text, Language::JavaScript, "w", values);
        };
        QCOMPARE(script("slider('w', 1)", {0.25}), "slider('w', 0.25)");
        QCOMPARE(script("slider('w')", {2}), "slider('w', 2)");
        QCOMPARE(script("slider('w', {min: -1, value: 1})", {2}), "slider('w', {min: -1, value: 2})");
        QCOMPARE(script("slider('w', {max: 4})", {2}), "slider('w', {value: 2, max: 4})");
        QCOMPARE(script("variable(\"w\", tensor([1,\n 2]), {min: 0})", {1, 3}),
            "variable(\"w\", tensor([1,\n 3]), {min: 0})");
        const auto computed = script("variable('w', ones([2]))", {1, 3});
        QCOMPARE(computed, "overrideValue(\"w\", [1, 3]);\nvariable('w', ones([2]))");
        QCOMPARE(script(computed, {4, 3}), "overrideValue(\"w\", [4, 3]);\nvariable('w', ones([2]))");
        QCOMPARE(script("['w'].map(name => slider(name, 1))", {2}),
            "overrideValue(\"w\", 2);\n['w'].map(name => slider(name, 1))");
        VERIFY_HAS(
            say("overrideValue('w', 1); variable('w', ones([2]))"), "w is 2, but overrideValue() gives it scalar");
    }

    void aTextGivesWhatWasWrittenAndChangesNothingElse()
    {
        std::vector<Lesson> scripts{{.code = "h = tanh(b + W @ x)\nL = k * sum((V @ h - y)^2)"},
            {.code = "variable('a', randn([2])); variable('b', randn([2]))", .language = Language::JavaScript}};
        for (const auto index : {0, 2, 5, 7, 9})
            scripts.push_back(parseLesson(readScriptText(builtInLessons().at(index))));
        QRandomGenerator random(1);
        for (const auto& script : scripts) {
            auto controls = run(script.code, script.language).report.controls;
            auto& control = controls.at(random.bounded(static_cast<int>(controls.size())));
            auto values = control.value.toDoubles();
            values[random.bounded(static_cast<int>(values.size()))] = random.bounded(2, 4);
            control.value = Data::of(values, control.value.shape());
            const auto after =
                run(withControlValues(script.code, script.language, controls, {control.name}), script.language);
            QCOMPARE(after.error, "");
            QCOMPARE(after.report.controls.size(), controls.size());
            for (std::size_t i = 0; i < controls.size(); ++i) {
                QCOMPARE(after.report.controls[i].name, controls[i].name);
                VERIFY_NO(difference(after.report.controls[i].value.converted(DType::Float32),
                    controls[i].value.converted(DType::Float32)));
            }
        }
    }
};

QTEST_GUILESS_MAIN(ControlTextTest)
#include "ControlTextTest.moc"
