#include "core/arithmetic/LayerArithmetic.h"
#include "core/backward/BackwardRun.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Random.h"
#include "tests/operators/RecordedCases.h"
#include "tests/support/Backends.h"

#include <numeric>

using namespace tensorscope;
using namespace tensorscope::test;
using Role = LayerParts::Role;

namespace {

/// What an equation's terms come to, and the size of what is added; nothing for a function that is not known here.
std::optional<std::pair<double, double>> totalOf(const Equation& equation)
{
    std::vector<double> values;
    double size = 0;
    for (const auto& term : equation.terms)
        size += std::abs(values.emplace_back(term.value()));
    if (!std::isfinite(size))
        return {};
    if (equation.function.empty())
        return std::pair(std::reduce(values.begin(), values.end()), size);
    if (values.empty() || (equation.function != "max" && equation.function != "min"))
        return {};
    return std::pair(equation.function == "max" ? std::ranges::max(values) : std::ranges::min(values), size);
}

/// A layer's arithmetic, with the arrays that its parts should hold, which come from elsewhere.
struct Worked {
    LayerArithmetic arithmetic;
    std::map<std::pair<Role, std::size_t>, Data> arrays;

    const Data* arrayOf(int part) const
    {
        const auto found = arrays.find({arithmetic.parts()[part].role, arithmetic.parts()[part].index});
        return found == arrays.end() ? nullptr : &found->second;
    }

    /// Whether the cell could be added up. It goes on into some of the inner cells.
    bool addsUp(PartCell cell, std::string& faults, int depth = 0)
    {
        const auto equation = arithmetic.equationOf(cell);
        const auto total = totalOf(equation);
        const auto wanted = arrayOf(cell.part) != nullptr ? arrayOf(cell.part)->at(cell.position) : equation.value;
        if (total && std::isfinite(wanted) && !(std::abs(total->first - wanted) <= 1e-4 * (1 + total->second)))
            faults += fmt::format(
                " {}[{}] is {}, not {};", arithmetic.parts()[cell.part].symbol, cell.position, total->first, wanted);
        std::set<int> followed;
        for (const auto& term : equation.terms) {
            for (const auto& factor : term.factors) {
                const auto role = factor.isNumber() ? Role::Number : arithmetic.parts()[factor.cell.part].role;
                if (role == Role::Inner && depth < 4 && followed.insert(factor.cell.part).second)
                    addsUp(factor.cell, faults, depth + 1);
                if ((role == Role::Operand || role == Role::Upstream) && !std::isnan(factor.argument)
                    && arrayOf(factor.cell.part)->at(factor.cell.position) != factor.argument)
                    faults += " a factor is not the cell that it names;";
            }
        }
        return total.has_value();
    }
};

} // namespace

class ArithmeticTest : public OnEveryBackend {
    Q_OBJECT

    /// With the recorded results, and the gradients of an ordinary pass, which finite differences check elsewhere.
    Worked worked(const Case& given) const
    {
        const auto model = modelOf(given);
        const auto& layer = model->graph.layer(0);
        Run run(std::make_shared<Program>(model, m_registry, m_backend), {}, {.keepAll = true});
        run.advance();
        std::map<std::pair<Role, std::size_t>, Data> arrays;
        std::vector<std::string> operands;
        std::vector<ValueId> sources;
        for (std::size_t slot = 0; slot < given.inputs.size(); ++slot) {
            operands.push_back(fmt::format("x{}", slot));
            if (given.inputs[slot] && isFloating(given.inputs[slot]->dtype())) {
                arrays[{Role::Operand, slot}] = *given.inputs[slot];
                sources.push_back(layer.inputs[slot]);
            }
        }
        const auto seed = Random(1).normals(given.outputs[0].shape(), given.outputs[0].dtype());
        arrays[{Role::Result, 0}] = given.outputs[0];
        arrays[{Role::Upstream, 0}] = seed;
        BackwardRun pass(run, seeded(model->graph, {{layer.outputs[0], seed}}), {.sources = sources, .keepAll = true});
        pass.finish();
        for (std::size_t slot = 0; slot < given.inputs.size(); ++slot) {
            if (arrays.contains({Role::Operand, slot}))
                arrays[{Role::Contribution, slot}] = pass.gradient(layer.inputs[slot]).toData();
        }
        return {LayerArithmetic({run.trace(0), operands, {"y"}, {pass.sumSoFar(layer.outputs[0])}}), arrays};
    }

    static Case caseOf(const std::string& op, std::vector<std::optional<Data>> inputs, const Shape& result)
    {
        return {{.name = op, .vocabulary = "onnx", .op = op, .version = 21}, std::move(inputs),
            {Data(DType::Float32, result)}};
    }

    static std::vector<std::int64_t> readIn(Worked& layer, Role role, std::int64_t position, Role of, std::size_t index)
    {
        auto& arithmetic = layer.arithmetic;
        const auto read = arithmetic.readBy(arithmetic.equationOf({arithmetic.parts().find(role, 0), position}));
        const auto& cells = read.at(arithmetic.parts().find(of, index));
        return {cells.begin(), cells.end()};
    }

    std::shared_ptr<const Registry> m_registry = standardOperators();

private Q_SLOTS:
    void initTestCase_data() { addBackendRows(); }
    void init() { chooseBackend(); }

    void termsAddUpToWhatOtherRuntimesRecorded()
    {
        using enum OpKind;
        const std::set kinds{MatrixProduct, Convolution, Pooling, Softmax, Normalisation, Elementwise, Attention};
        std::map<std::pair<OpKind, Role>, int> confirmed;
        std::map<OpKind, int> tried;
        std::string faults;
        for (const auto& each : readCases()) {
            const auto traits = traitsOf(each.layer);
            const auto isFloat32 = [](const auto& data) { return data && data->dtype() == DType::Float32; };
            // The index arithmetic is the host's, so a few of each kind show that a device's cells are read.
            const bool isSpared = m_backend != m_cpu && (!kinds.contains(traits.kind) || tried[traits.kind] >= 6);
            if (each.outputs[0].dtype() != DType::Float32 || std::ranges::none_of(each.inputs, isFloat32)
                || traits.draws || traits.quantises || traits.detaches || !traits.mapsFloats || isSpared)
                continue;
            ++tried[traits.kind];
            auto layer = worked(each);
            std::string found;
            for (const auto& [name, array] : layer.arrays) {
                const auto part = layer.arithmetic.parts().find(name.first, name.second);
                if (part == PartCell::none || (name.first != Role::Result && name.first != Role::Contribution))
                    continue;
                try {
                    for (std::int64_t cell = 0; cell < array.size(); cell += 1 + array.size() / 7)
                        confirmed[{traits.kind, name.first}] += layer.addsUp({part, cell}, found) ? 1 : 0;
                } catch (const Error& error) {
                    found += kinds.contains(traits.kind) ? error.what() : "";
                }
            }
            faults += found.empty() ? "" : fmt::format("\n{} ({}):{:.200}", each.layer.name, each.layer.op, found);
        }
        VERIFY_NO(faults);
        for (const auto kind : kinds) {
            for (const auto role : {Role::Result, Role::Contribution})
                QVERIFY2((confirmed[{kind, role}] >= 10), qPrintable(QString::number(static_cast<int>(kind))));
        }
    }

    void aConvolutionReadsItsWindow()
    {
        Random random(2);
        auto given = caseOf("Conv",
            {random.normals({1, 1, 4, 4}, DType::Float32), random.normals({1, 1, 3, 3}, DType::Float32)}, {1, 1, 4, 4});
        given.layer.attributes["pads"] = Shape{1, 1, 1, 1};
        auto layer = worked(given);
        QCOMPARE(readIn(layer, Role::Result, 0, Role::Operand, 0), (Shape{0, 1, 4, 5}));
        QCOMPARE(readIn(layer, Role::Result, 0, Role::Operand, 1), (Shape{4, 5, 7, 8}));
        QCOMPARE(readIn(layer, Role::Contribution, 15, Role::Upstream, 0), (Shape{10, 11, 14, 15}));
        QCOMPARE(readIn(layer, Role::Contribution, 15, Role::Operand, 1), (Shape{4, 5, 7, 8}));
    }

    void aBroadcastsGradientAddsUpItsCopies()
    {
        auto layer = worked(caseOf("Add", {floats({1, 2}, {2}), floats({0, 0, 0, 0, 0, 0}, {3, 2})}, {3, 2}));
        QCOMPARE(readIn(layer, Role::Result, 5, Role::Operand, 0), (Shape{1}));
        QCOMPARE(readIn(layer, Role::Contribution, 1, Role::Upstream, 0), (Shape{1, 3, 5}));
    }

    void attentionReadsOneQueryAndEveryKey()
    {
        const auto heads = Random(3).normals({1, 1, 3, 2}, DType::Float32);
        auto given = caseOf("Attention", {heads, heads, heads}, heads.shape());
        given.layer.version = 23;
        auto layer = worked(given);
        QCOMPARE(readIn(layer, Role::Result, 3, Role::Operand, 0), (Shape{2, 3}));
        QCOMPARE(readIn(layer, Role::Result, 3, Role::Operand, 1), (Shape{0, 1, 2, 3, 4, 5}));
        QCOMPARE(readIn(layer, Role::Result, 3, Role::Operand, 2), (Shape{1, 3, 5}));
    }

    void aLargeWeightIsReadInPart()
    {
        constexpr std::int64_t side = 1100;
        Random random(4);
        const auto x = random.normals({1, side}, DType::Float32);
        const auto weight = random.normals({side, side}, DType::Float32);
        auto layer = worked(caseOf("MatMul", {x, weight}, {1, side}));
        const auto equation = layer.arithmetic.equationOf({layer.arithmetic.parts().find(Role::Result, 0), 7});
        QCOMPARE(std::ssize(equation.terms), side);
        std::vector<double> sizes;
        for (std::int64_t k = 0; k < side; ++k) {
            QCOMPARE(equation.terms[k].value(), x.at(k) * weight.at(k * side + 7));
            sizes.push_back(std::abs(equation.terms[k].value()));
        }
        QCOMPARE(equation.largest(1), std::vector<std::size_t>(1, std::ranges::max_element(sizes) - sizes.begin()));
    }

    void aSoftmaxOfHugeScoresStillAddsUp()
    {
        auto given = caseOf("Softmax", {floats({1000, 1000, 990}, {3})}, {3});
        const auto total = 2 + std::exp(-10.0F);
        given.outputs[0] = floats({1 / total, 1 / total, std::exp(-10.0F) / total}, {3});
        auto layer = worked(given);
        std::string faults;
        QVERIFY(layer.addsUp({layer.arithmetic.parts().find(Role::Result, 0), 1}, faults));
        VERIFY_NO(faults);
    }

    void aSumOfTooManyTermsIsRefused()
    {
        auto layer = worked(caseOf("ReduceSum", {Data(DType::Float32, {mostSummands + 1})}, {1}));
        VERIFY_REFUSED(
            layer.arithmetic.equationOf({layer.arithmetic.parts().find(Role::Result, 0), 0}), "1048577 terms");
    }
};

QTEST_GUILESS_MAIN(ArithmeticTest)
#include "ArithmeticTest.moc"
