#include "core/autodiff/Walker.h"
#include "core/debug/Run.h"
#include "core/formats/Npz.h"
#include "core/operators/onnx/IntegerProducts.h"
#include "core/tensor/Operations.h"
#include "tests/operators/RecordedCases.h"
#include "tests/support/Backends.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <set>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

using Tensors = std::vector<Tensor>;

/// Sums in another order may fall on the other side of a rounding, but few do, and by one step.
std::string unlessSameHalves(const Data& got, const Data& wanted)
{
    if (got.dtype() != DType::Float32 || got.shape() != wanted.shape())
        return "the type or the shape is wrong";
    if (got.converted(DType::Float16).converted(DType::Float32) != got)
        return "it is not rounded to float16";
    std::int64_t others = 0;
    for (std::int64_t i = 0; i < got.size(); ++i) {
        if (!(std::abs(got.at(i) - wanted.at(i)) <= 0x1p-10 * std::abs(wanted.at(i)) + 1e-5))
            return fmt::format("element {} is {}, not {}", i, got.at(i), wanted.at(i));
        others += got.at(i) != wanted.at(i) ? 1 : 0;
    }
    return others * 50 > got.size() + 50 ? fmt::format("{} of {} are a step off", others, got.size()) : "";
}

Data randomBytes(const Shape& shape, unsigned seed)
{
    std::minstd_rand random(seed);
    Data data(DType::UInt8, shape);
    std::ranges::generate(data.writableValues<std::uint8_t>(), [&] { return random() % 256; });
    return data;
}

} // namespace

/// Precision::Half, and what it must leave alone.
class PrecisionTest : public OnEveryBackend {
    Q_OBJECT

    void use(Precision precision) const
    {
        m_backend->setPrecision(precision);
        m_cpu->setPrecision(precision);
    }

    Tensor place(const Data& data) const { return Tensor::from(data, *m_backend); }

private Q_SLOTS:
    static void initTestCase_data() { addBackendRows(); }
    void init()
    {
        chooseBackend();
        use(Precision::Half);
    }

    void aGpuThatIsFirstOpenedForFloat16PassesItsSelfTest()
    {
        if (m_backend == m_cpu)
            QSKIP("The CPU has no self-test.");
        const auto gpu = makeVulkanBackend({}, m_cpu);
        QCOMPARE(sum(arange(5, DType::Float32, *gpu), {0}).toData().at(0), 10.0);
    }

    /// tests/makers/record_half_cases.py has the same functions.
    void productsAndTheirGradientsArePyTorchs()
    {
        std::map<std::string, Data> recorded;
        for (const auto& array : readNpz(sourceFile("tests/data/half.npz")))
            recorded.emplace(array.name, array.data);
        const Window padded{.padBefore = {1, 1}, .padAfter = {1, 1}};
        const Window strided{.strides = {2, 2}, .padBefore = {1, 1}, .padAfter = {1, 1}};
        const std::map<std::string, std::function<Tensor(const Tensors&)>> functions{
            {"matmul", [](const Tensors& in) { return matmul(in[0], in[1]); }},
            {"vector", [](const Tensors& in) { return matmul(in[0], in[1]); }},
            {"conv", [&](const Tensors& in) { return conv(in[0], in[1], in[2], strided); }},
            {"depthwise", [&](const Tensors& in) { return conv(in[0], in[1], in[2], padded, 6); }},
            {"transposed", [](const Tensors& in) { return convTranspose(in[0], in[1], in[2], {.strides = {2, 2}}); }}};
        for (const auto& [name, function] : functions) {
            Tensors inputs;
            while (recorded.contains(fmt::format("{}.{}", name, inputs.size())))
                inputs.push_back(place(recorded.at(fmt::format("{}.{}", name, inputs.size()))).requiringGradient());
            const auto result = function(inputs);
            VERIFY_NO(unlessSameHalves(result.toData(), recorded.at(name + ".result")));
            const auto gradients = backward(sum(result * place(recorded.at(name + ".upstream")), allAxes(result)));
            for (const auto slot : {0, 1}) {
                VERIFY_NO(unlessSameHalves(
                    gradients.wrt(inputs[slot]).toData(), recorded.at(fmt::format("{}.{}.gradient", name, slot))));
            }
        }
    }

    /// IEEE 754's binary16 ends at 65,504, rounds from 65,520 on to infinity, and has nothing between 0 and 2⁻²⁴.
    void theRangeIsFloat16s()
    {
        constexpr auto infinity = std::numeric_limits<double>::infinity();
        const std::array<std::array<double, 3>, 9> cases{
            {{65519, 1, 65504}, {65520, 0.5, infinity}, {256, -256, -infinity}, {2049, 1, 2048}, {2051, 1, 2052},
                {0x1p-24, 1024, 0x1p-14}, {0x1p-25, 1024, 0}, {0x1p-12, 0x1p-12, 0x1p-24}, {0x1p-13, 0x1p-13, 0}}};
        // Sides for each kind of shader.
        for (const std::int64_t side : {1, 20, 130}) {
            const auto positions = arange(side, DType::Int32, *m_backend);
            const auto diagonal = cast(equal(unsqueeze(positions, {1}), positions), DType::Float32);
            for (const auto& [a, b, product] : cases)
                QCOMPARE(matmul(diagonal * a, diagonal * b).toData().at(0), product);
        }
        // The sum passes 65,504 on its way, which float32 holds.
        const auto terms = concat(
            {full({40, 3000}, 200, DType::Float32, *m_backend), full({40, 2999}, -200, DType::Float32, *m_backend)}, 1);
        QCOMPARE(matmul(terms, full({5999, 40}, 1, DType::Float32, *m_backend)).toData().at(7), 200.0);
        QCOMPARE(matmul(narrow(terms, 1, 0, 3000), full({3000, 40}, 1, DType::Float32, *m_backend)).toData().at(7),
            infinity);
    }

    void quantisedProductsStayExact()
    {
        const auto a = randomBytes({9, 700}, 1);
        const auto b = randomBytes({700, 7}, 2);
        Data wanted(DType::Int32, {9, 7});
        for (std::int64_t cell = 0; cell < wanted.size(); ++cell) {
            double sum = 0;
            for (std::int64_t k = 0; k < 700; ++k)
                sum += (a.at(cell / 7 * 700 + k) - 3) * b.at(k * 7 + cell % 7);
            wanted.writableValues<std::int32_t>()[cell] = static_cast<std::int32_t>(sum);
        }
        const auto plain = m_backend == m_cpu ? m_cpu : makeVulkanBackend({.plainShaders = true}, m_cpu);
        plain->setPrecision(Precision::Half);
        for (const auto& backend : {m_backend, plain}) {
            const auto x = Tensor::from(a, *backend);
            const auto weight = Tensor::from(b, *backend);
            const auto three = full({}, 3, DType::UInt8, *backend);
            QVERIFY(onnx::integerProduct(x, three, weight, {}).toData() == wanted);
            const auto sums = onnx::integerConvolution(
                reshape(x, {9, 700, 1}), three, reshape(transpose(weight), {7, 700, 1}), {}, {.size = {1}}, 1);
            QVERIFY(sums.toData().reshaped({9, 7}) == wanted);
        }
    }

    void onlyOperatorsMadeOfProductsChange()
    {
        const std::array products{"MatMul", "Gemm", "Conv", "Einsum", "Attention", "RNN", "GRU", "LSTM", "Dense", "Dot",
            "Bidirectional", "TimeDistributed", "mm", "mv", "matmul", "conv", "dot", "inner", "linear", "einsum",
            "attention", "rnn", "gru", "lstm", "CONV", "MATMUL", "FULLY_CONNECTED", "SVDF"};
        const auto registry = standardOperators();
        std::set<std::string> changed;
        for (auto& given : readCases()) {
            // Most recorded inputs are numbers that float16 holds.
            for (auto& input : given.inputs) {
                if (input && input->dtype() == DType::Float32 && input->size() > 4)
                    input = (Tensor::from(*input, *m_cpu) * 1.0001).toData();
            }
            const auto outputsIn = [&](Precision precision) {
                use(precision);
                return Run(std::make_shared<Program>(modelOf(given), registry, m_backend), {}).outputs();
            };
            if (outputsIn(Precision::Full) != outputsIn(Precision::Half))
                changed.insert(given.layer.op
                    + (given.layer.attributes.contains("output0_scale") && isInteger(given.outputs[0].dtype())
                            ? " of Integers"
                            : ""));
        }
        QVERIFY(changed.contains("Conv") && changed.contains("Gemm") && changed.contains("LSTM"));
        std::string others;
        for (const auto& op : changed) {
            const auto has = [&](const char* word) { return op.find(word) != std::string::npos; };
            if (std::ranges::none_of(products, has) || has("Integer") || has("QLinear"))
                others += op + " ";
        }
        VERIFY_NO(others);
    }
};

QTEST_APPLESS_MAIN(PrecisionTest)
#include "PrecisionTest.moc"
