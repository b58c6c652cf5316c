#include "core/backward/BackwardRun.h"
#include "core/backward/GradientCheck.h"
#include "core/backward/LayerFormulas.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Random.h"
#include "tests/operators/RecordedCases.h"
#include "tests/support/Backends.h"

#include <set>

using namespace tensorscope;
using namespace tensorscope::test;

/// Walks the registry: whatever maps floats to floats has a gradient that finite differences confirm, or says why not.
class GradientsTest : public OnEveryBackend {
    Q_OBJECT

    /// Adds the case's faults, and returns whether it confirmed a slope other than zero; nothing if it has no floats.
    std::optional<bool> confirms(const Case& given, std::string& faults) const
    {
        const auto model = modelOf(given);
        const auto& layer = model->graph.layer(0);
        Random random(1);
        Objective objective;
        bool isTame = true;
        for (std::size_t i = 0; i < given.outputs.size(); ++i) {
            if (!isFloating(given.outputs[i].dtype()))
                continue;
            // Outputs that are huge or not finite would drown the differences, and are left out.
            auto weights = random.normals(given.outputs[i].shape(), DType::Float32);
            for (std::int64_t cell = 0; cell < weights.size(); ++cell) {
                if (!(std::abs(given.outputs[i].at(cell)) < 1000)) {
                    weights.writableValues<float>()[cell] = 0;
                    isTame = false;
                }
            }
            objective.terms.push_back({layer.outputs[i], [weights](const Tensor& y) {
                                           const auto factors = Tensor::from(weights, y.backend());
                                           return sum(where(factors, y, 0) * factors, allAxes(y));
                                       }});
        }
        std::vector<ValueId> sources;
        bool isCoarse = false;
        const auto& entry = *m_registry->find(layer);
        for (std::size_t i = 0; i < given.inputs.size(); ++i) {
            if (given.inputs[i] && isFloating(given.inputs[i]->dtype())
                && (std::ranges::count(entry.hostInputs, i) == 0 || (entry.onHost && entry.mapsFloats)))
                sources.push_back(layer.inputs[i]);
            isCoarse = isCoarse
                || (given.inputs[i] && isFloating(given.inputs[i]->dtype()) && sizeOf(given.inputs[i]->dtype()) < 4);
        }
        // With quantised weights, an operator that otherwise has a gradient rounds its input.
        const bool isExcused = !entry.quantises && traitsOf(layer).quantises;
        if (objective.terms.empty() || sources.empty() || isCoarse || isExcused)
            return std::nullopt;

        Run run(std::make_shared<Program>(model, m_registry, m_backend), {}, {.keepAll = true});
        run.advance();
        BackwardRun pass(run, objective, {.sources = sources});
        pass.finish();
        // It has a slope, and its purpose is to hide that.
        if (traitsOf(layer).detaches)
            return std::ranges::any_of(pass.gradient(sources[0]).toData().toDoubles(), std::identity());
        GradientCheck check(*model, m_registry, m_cpu, {}, objective);
        bool confirmed = false;
        for (const auto id : sources) {
            const auto gradient = pass.gradient(id).toData().toDoubles();
            const auto stride = 1 + std::ssize(gradient) / 24;
            for (std::int64_t cell = 0; cell < std::ssize(gradient); cell += stride) {
                const auto slope = check.at(id, cell, gradient[cell], 1);
                confirmed = confirmed || (slope.verdict == Slope::Verdict::Agrees && std::abs(slope.computed) > 1e-3);
                if (slope.verdict == Slope::Verdict::Differs
                    || (isTame && !std::isfinite(slope.computed) && std::isfinite(slope.central())
                        && std::abs(slope.left - slope.right) < 1e-3)) {
                    faults += fmt::format("\n{} ({}), {}[{}]: {}, not {}", layer.name, layer.op,
                        model->graph.value(id).name, cell, slope.computed, slope.central());
                    break;
                }
            }
        }
        return confirmed;
    }

    std::shared_ptr<const Registry> m_registry = standardOperators();

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void everyFloatingOperatorHasACheckedGradientOrAReason()
    {
        std::string faults;
        std::map<const Operator*, bool> confirmed;
        for (const auto& each : readCases()) {
            if (const auto outcome = confirms(each, faults))
                confirmed[m_registry->find(each.layer)] |= *outcome;
        }
        QVERIFY(confirmed.size() > 100);
        for (const auto& each : readCases()) {
            const auto* entry = m_registry->find(each.layer);
            if (entry->mapsFloats != confirmed.contains(entry) && entry->withoutGradient.empty())
                faults += '\n' + entry->name + " is registered with a mapsFloats that its cases do not bear out";
        }
        for (const auto& [entry, checked] : confirmed) {
            if (checked != entry->withoutGradient.empty())
                faults += '\n' + entry->name
                    + (checked ? " has a gradient, but says it has none" : " has no checked gradient and no reason");
        }
        VERIFY_NO(faults);
    }

    void everyLayerHasAFormulaForEachInput()
    {
        for (const auto& each : readCases()) {
            const auto formula = formulaOf(modelOf(each)->graph.layer(0));
            QCOMPARE(formula.symbols.size(), each.inputs.size());
            QVERIFY2(!formula.words.empty() && plainText(formula.forward).find("frac") == std::string::npos,
                formula.forward.c_str());
        }
    }
};

QTEST_APPLESS_MAIN(GradientsTest)
#include "GradientsTest.moc"
