#include "tests/fuzz/Mutator.h"

#include "core/formats/onnx/OnnxReader.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "core/graph/Edits.h"
#include "core/tensor/Error.h"
#include "core/tensor/Overloaded.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace tensorscope::fuzz {

namespace {

class Chance {
public:
    explicit Chance(unsigned seed) : m_random(seed) {}

    std::size_t below(std::size_t count) { return m_random() % count; }
    auto& among(auto& list) { return *std::next(list.begin(), static_cast<std::ptrdiff_t>(below(list.size()))); }

    std::int64_t integer()
    {
        static constexpr std::array<std::int64_t, 15> edges{0, 1, 2, 3, 7, -1, -2, -5, 1 << 16, 1 << 24, INT32_MAX,
            INT32_MIN, std::int64_t{1} << 40, INT64_MAX, INT64_MIN};
        return among(edges);
    }

    double real()
    {
        static constexpr std::array<double, 9> edges{0, -1, 0.5, 1e-40, 1e9, 3e38, -3e38, HUGE_VAL, NAN};
        return among(edges);
    }

    template <typename T>
    void alter(std::vector<T>& list, T value)
    {
        if (list.empty() || below(6) == 0)
            list.push_back(value);
        else if (below(6) == 0)
            list.pop_back();
        else
            among(list) = value;
    }

private:
    std::minstd_rand m_random;
};

Data altered(const Data& data, Chance& chance)
{
    if (chance.below(8) == 0)
        return data.converted(static_cast<DType>(chance.below(static_cast<std::size_t>(DType::Float64) + 1)));
    auto shape = data.shape();
    if (data.size() == 0 || chance.below(isFloating(data.dtype()) ? 2 : 4) == 0)
        chance.alter(shape, static_cast<std::int64_t>(chance.below(4)));
    const auto resized = [&](auto values, auto extreme) {
        values.resize(elementCount(shape), 1);
        if (!values.empty() && shape == data.shape())
            chance.among(values) = extreme;
        return Data::of(values, shape).converted(data.dtype());
    };
    return isFloating(data.dtype()) ? resized(data.toDoubles(), chance.real())
                                    : resized(data.toIntegers(), chance.integer());
}

} // namespace

std::optional<std::string> mutatedModel(std::string_view bytes, unsigned seed)
try {
    constexpr std::int64_t mostCells = 1 << 14;
    Chance chance(seed);
    const auto raw = std::as_bytes(std::span(bytes));
    auto model = readOnnx({raw.begin(), raw.end()}, "model");
    auto& values = model.graph.values;
    const auto isLarge = [](const Value& value) {
        return value.constant && elementCount(value.constant->shape) > mostCells;
    };
    if (model.graph.layers.empty() || values.empty() || std::ranges::any_of(values, isLarge))
        return {};
    auto& layer = chance.among(model.graph.layers);
    if (!layer.attributes.empty() && chance.below(2) == 0) {
        std::visit(Overloaded{[&](std::int64_t& value) { value = chance.integer(); },
                       [&](double& value) { value = chance.real(); },
                       [&](std::vector<std::int64_t>& list) { chance.alter(list, chance.integer()); },
                       [&](std::vector<double>& list) { chance.alter(list, chance.real()); }, [](auto&) {}},
            chance.among(layer.attributes).second);
    } else if (auto& value = chance.among(values); value.constant && chance.below(12) > 0) {
        value.constant = constantOf(altered(value.constant->load(), chance));
    } else if (!value.constant && value.shape && !value.shape->empty()) {
        // Huge and empty axes, which cost a file nothing to declare.
        chance.among(*value.shape) = {std::abs(chance.integer() / 2)};
    } else if (!layer.isConstant) {
        chance.alter(chance.below(3) == 0 ? layer.outputs : layer.inputs, noValue);
    }
    return toOnnx(model);
} catch (const Error&) {
    return {};
}

std::optional<std::string> mutatedNumber(std::string_view text, unsigned seed)
{
    constexpr std::string_view digits = "0123456789";
    Chance chance(seed);
    const auto start = text.empty() ? std::string_view::npos : text.find_first_of(digits, chance.below(text.size()));
    if (start == std::string_view::npos)
        return {};
    return std::string(text).replace(
        start, text.find_first_not_of(digits, start) - start, std::to_string(chance.integer()));
}

} // namespace tensorscope::fuzz
