#include "core/debug/Run.h"
#include "tests/operators/RecordedCases.h"
#include "tests/support/Backends.h"

#include <numeric>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

constexpr std::int64_t drawCount = 20'000;

/// Empty if the mean of f over the values is within five standard errors of what a distribution gives it.
std::string unlessMean(const Data& values, const std::function<double(double)>& f, double expected, double variance)
{
    const auto all = values.toDoubles();
    const auto count = static_cast<double>(all.size());
    const auto got = std::transform_reduce(all.begin(), all.end(), 0.0, std::plus(), f) / count;
    return std::abs(got - expected) <= 5 * std::sqrt(variance / count) ? "" : fmt::format("{}, not {}", got, expected);
}

std::string unlessShare(const Data& values, double low, double high, double chance)
{
    return unlessMean(values, [&](double x) { return x >= low && x <= high ? 1 : 0; }, chance, chance * (1 - chance));
}

Data repeated(float value)
{
    return Data::of(std::vector(drawCount, value));
}

} // namespace

/// Random operators have no recorded answers, so they are held to their distributions.
class DrawsTest : public OnEveryBackend {
    Q_OBJECT

    using Attributes = decltype(Layer::attributes);

    std::vector<Data> outputsOf(const Case& given, const std::shared_ptr<Backend>& backend) const
    {
        return Run(std::make_shared<Program>(modelOf(given), m_registry, backend), {}).outputs();
    }

    static Case layer(
        const std::string& op, const Attributes& attributes, const std::vector<std::optional<Data>>& inputs = {})
    {
        return {{.name = "noise", .vocabulary = "onnx", .op = op, .version = 22, .attributes = attributes}, inputs,
            {Data()}};
    }

    Data draw(const Case& given) const { return outputsOf(given, m_backend)[0]; }

    std::shared_ptr<const Registry> m_registry = standardOperators();

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void normalDrawsAreNormal()
    {
        const auto values = draw(layer("RandomNormalLike", {{"mean", 3.0}, {"scale", 2.0}}, {repeated(0)}));
        VERIFY_NO(unlessMean(values, std::identity(), 3, 4));
        VERIFY_NO(unlessShare(values, 1, 5, std::erf(1 / std::sqrt(2))));
        VERIFY_NO(unlessShare(values, -1, 7, std::erf(2 / std::sqrt(2))));
    }

    void uniformDrawsFillTheirRange()
    {
        const auto values = draw(layer("RandomUniform", {{"low", -1.0}, {"high", 3.0}, {"shape", Shape{drawCount}}}));
        VERIFY_NO(unlessShare(values, -1, 3, 1));
        VERIFY_NO(unlessShare(values, -1, 0, 0.25));
        VERIFY_NO(unlessShare(values, 2, 3, 0.25));
    }

    void choicesFollowTheirChances()
    {
        VERIFY_NO(unlessShare(draw(layer("Bernoulli", {}, {repeated(0.2F)})), 1, 1, 0.2));
        const auto logits = floats({std::log(1.0F), std::log(3.0F), std::log(6.0F)}, {1, 3});
        const auto classes = draw(layer("Multinomial", {{"sample_size", drawCount}}, {logits}));
        for (const auto& [index, chance] : {std::pair(0, 0.1), {1, 0.3}, {2, 0.6}})
            VERIFY_NO(unlessShare(classes, index, index, chance));
    }

    void dropoutInTrainingScalesWhatItKeeps()
    {
        auto given = layer("Dropout", {}, {repeated(3), floats({0.25}, {}), Data::scalar(1, DType::Bool)});
        given.outputs.resize(2);
        const auto outputs = outputsOf(given, m_backend);
        VERIFY_NO(unlessShare(outputs[1], 0, 0, 0.25));
        for (std::int64_t i = 0; i < drawCount; ++i)
            QVERIFY(std::abs(outputs[0].at(i) - 4 * outputs[1].at(i)) < 1e-6);
    }

    void theSeedOrElseTheNameDecides()
    {
        auto first = layer("RandomNormal", {{"shape", Shape{8}}});
        auto second = first;
        second.layer.name = "other";
        QVERIFY(draw(first) == outputsOf(first, m_cpu)[0]);
        QVERIFY(draw(first) != draw(second));
        first.layer.attributes["seed"] = second.layer.attributes["seed"] = 5.0;
        QVERIFY(draw(first) == draw(second));
        second.layer.attributes["seed"] = 5.5;
        QVERIFY(draw(first) != draw(second));
    }
};

QTEST_APPLESS_MAIN(DrawsTest)
#include "DrawsTest.moc"
