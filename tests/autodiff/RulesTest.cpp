#include "core/autodiff/Formula.h"
#include "core/autodiff/Walker.h"
#include "core/cpu/CpuBackend.h"
#include "core/tensor/Random.h"
#include "gpu/VulkanBackend.h"
#include "tests/autodiff/RuleCases.h"
#include "tests/support/Checks.h"
#include "tests/support/Strides.h"

#include <set>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

using Function = std::function<Tensor(const Inputs&)>;
using Arrays = std::vector<Data>;

Arrays randomInputs(const RuleCase& given)
{
    Random random(7);
    Arrays arrays;
    for (const auto& shape : given.shapes) {
        for (auto& value : arrays.emplace_back(DType::Float64, shape).writableValues<double>())
            value = static_cast<float>(std::lerp(given.low, given.high, random.uniform()));
    }
    return arrays;
}

Inputs leavesOf(const Arrays& arrays, Backend& backend, bool scramble = false, DType dtype = DType::Float64)
{
    Inputs leaves;
    for (const auto& array : arrays) {
        const auto tensor = Tensor::from(array.converted(dtype), backend);
        leaves.push_back((scramble ? scrambled(tensor) : tensor).requiringGradient());
    }
    return leaves;
}

/// A scalar that depends on every element in its own way, and is not linear in any.
Tensor condensed(const Tensor& y)
{
    const auto weights = Tensor::from(Random(3).normals(y.shape(), y.dtype()), y.backend());
    return sum(weights * y + 0.1 * y * y, allAxes(y));
}

std::string differenceFromSlopes(const Function& scalar, Arrays arrays, Backend& cpu, bool scramble)
{
    constexpr double step = 1e-6;
    const auto leaves = leavesOf(arrays, cpu, scramble);
    const auto gradients = backward(scalar(leaves));
    for (std::size_t slot = 0; slot < arrays.size(); ++slot) {
        const auto computed = gradients.wrt(leaves[slot]).toData();
        const auto original = arrays[slot];
        const auto valueWith = [&](std::int64_t cell, double change) {
            auto values = original.toDoubles();
            values[cell] += change;
            arrays[slot] = Data::of(values, original.shape());
            return scalar(leavesOf(arrays, cpu)).toData().at(0);
        };
        std::vector<double> slopes;
        for (std::int64_t cell = 0; cell < original.size(); ++cell)
            slopes.push_back((valueWith(cell, step) - valueWith(cell, -step)) / (2 * step));
        arrays[slot] = original;
        if (const auto fault = difference(computed, Data::of(slopes, original.shape()), 1e-6, 1e-6); !fault.empty())
            return fmt::format("input {}: {}", slot, fault);
    }
    return {};
}

} // namespace

class RulesTest : public QObject {
    Q_OBJECT

    template <typename Check>
    static void checkAll(Check check)
    {
        std::string faults;
        for (const auto& each : ruleCases()) {
            const Function scalar = [&](const Inputs& x) { return condensed(each.compute(x)); };
            if (const auto fault = check(scalar, randomInputs(each)); !fault.empty())
                faults += fmt::format("\n{}, {}", each.name, fault);
        }
        VERIFY_NO(faults);
    }

    Data slopeOf(const std::vector<float>& at, const std::function<Tensor(const Tensor&)>& function) const
    {
        const auto x = Tensor::from(Data::of(at), *m_cpu).requiringGradient();
        return backward(function(x)).wrt(x).toData();
    }

    std::shared_ptr<Backend> m_cpu = makeCpuBackend(1);

private Q_SLOTS:
    void rulesMatchFiniteDifferences()
    {
        for (const bool scramble : {false, true})
            checkAll([&](const Function& scalar, const Arrays& arrays) {
                return differenceFromSlopes(scalar, arrays, *m_cpu, scramble);
            });
    }

    void gradientsOfGradientsMatchThemToo()
    {
        checkAll([&](const Function& scalar, const Arrays& arrays) {
            const auto ofGradients = [&](const Inputs& x) {
                const auto gradients = backward(scalar(x), {.differentiable = true});
                auto total = full({}, 0, DType::Float64, *m_cpu);
                for (const auto& input : x)
                    total = total + condensed(tanh(0.1 * gradients.wrt(input)));
                return total;
            };
            return differenceFromSlopes(ofGradients, arrays, *m_cpu, false);
        });
    }

    void vulkanAgreesWithTheCpu()
    {
        if (vulkanDevices().empty())
            QSKIP("There is no Vulkan device.");
        std::string messages;
        const auto vulkan = makeVulkanBackend({0, [&](std::string_view message) { messages += message; }}, m_cpu);
        checkAll([&](const Function& scalar, const Arrays& arrays) {
            const auto here = leavesOf(arrays, *m_cpu, false, DType::Float32);
            const auto there = leavesOf(arrays, *vulkan, true, DType::Float32);
            const auto wanted = backward(scalar(here));
            const auto got = backward(scalar(there));
            std::string faults;
            for (std::size_t slot = 0; slot < arrays.size(); ++slot)
                faults += difference(got.wrt(there[slot]).toData(), wanted.wrt(here[slot]).toData(), 1e-4, 1e-4);
            return faults;
        });
        VERIFY_NO(messages);
    }

    void theCasesTakeEveryRuleAndEachHasAFormula()
    {
        std::set<std::size_t> kinds;
        for (const auto& each : ruleCases()) {
            const auto y = each.compute(leavesOf(randomInputs(each), *m_cpu, true));
            const Seed seed{y, fullLike(y, 1)};
            for (Walker walker({&seed, 1}); !walker.finished();) {
                const auto primitive = *walker.step().node->primitive;
                QVERIFY2(primitiveFormula(nameOf(primitive)), nameOf(primitive).c_str());
                const auto* kernel = std::get_if<Kernel>(&primitive);
                kinds.insert(kernel != nullptr ? primitive.index() + kernel->index() : primitive.index());
            }
        }
        // ArgReduce and Sort give integers, and Transfer needs a second backend.
        QCOMPARE(kinds.size(), std::variant_size_v<Primitive> - 1 + std::variant_size_v<Kernel> - 3);
    }

    void kinksTiesAndZerosAreAsInPyTorch()
    {
        const auto expect = [](const std::vector<float>& values) { return Data::of(values); };
        VERIFY_NO(difference(slopeOf({-1, 0, 1}, [](const Tensor& x) { return relu(x); }), expect({0, 0, 1})));
        VERIFY_NO(difference(slopeOf({-1, 0, 1}, [](const Tensor& x) { return abs(x); }), expect({-1, 0, 1})));
        VERIFY_NO(difference(slopeOf({0, 3, 6}, [](const Tensor& x) { return clip(x, 0, 6); }), expect({0, 1, 0})));
        VERIFY_NO(difference(slopeOf({0, 1, 2}, [](const Tensor& x) { return maximum(x, 1); }), expect({0, 0.5, 1})));
        VERIFY_NO(difference(slopeOf({0, 2}, [](const Tensor& x) { return pow(x, 0); }), expect({0, 0})));
        VERIFY_NO(difference(slopeOf({2, 1, 2}, [](const Tensor& x) { return reduce(ReduceOp::Maximum, x, {0}); }),
            expect({0.5, 0, 0.5})));
        VERIFY_NO(difference(
            slopeOf({2, 0, 3}, [](const Tensor& x) { return reduce(ReduceOp::Product, x, {0}); }), expect({0, 6, 0})));
        VERIFY_NO(difference(slopeOf({2, 0, 3, 0}, [](const Tensor& x) { return scan(ReduceOp::Product, x, 0); }),
            expect({1, 8, 0, 0})));
    }
};

QTEST_APPLESS_MAIN(RulesTest)
#include "RulesTest.moc"
