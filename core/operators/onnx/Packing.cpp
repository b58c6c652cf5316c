#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

#include <bit>
#include <limits>

// Small codes as a stream of bits, the least significant first. A group of codes is the digits of one number.
namespace tensorscope::onnx {
namespace {

struct CodeLayout {
    std::int64_t radix;
    std::int64_t groupSize;
    std::int64_t combinations; ///< of a group's codes
    std::int64_t groupBits;
    std::int64_t wordBits;

    std::int64_t wordsFor(std::int64_t codes) const
    {
        return ((codes + groupSize - 1) / groupSize * groupBits + wordBits - 1) / wordBits;
    }
};

CodeLayout codeLayout(const Call& call, DType words)
{
    if (words != DType::UInt8 && words != DType::UInt32)
        fail("packed words are uint8 or uint32, not {}", nameOf(words));
    const std::int64_t wordBits = words == DType::UInt8 ? 8 : 32;
    if (call.hasAttribute("bits")) {
        const auto bits = call.required<std::int64_t>("bits");
        if (bits < 1 || bits > 8 || call.hasAttribute("radix"))
            fail("bits must be from 1 to 8, and excludes a radix");
        return {std::int64_t{1} << bits, 1, std::int64_t{1} << bits, bits, wordBits};
    }
    const auto radix = call.required<std::int64_t>("radix");
    const auto groupSize = call.required<std::int64_t>("group_size");
    std::int64_t combinations = 1;
    for (std::int64_t digit = 0; digit < std::max<std::int64_t>(groupSize, 1); ++digit) {
        if (radix < 2 || radix > 256 || groupSize < 1
            || combinations > std::numeric_limits<std::int64_t>::max() / radix)
            fail("cannot pack groups of {} codes with a radix of {}", groupSize, radix);
        combinations *= radix;
    }
    return {radix, groupSize, combinations,
        static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(combinations - 1))), wordBits};
}

/// Turns each line along the layer's axis into one of this length and type, on the host.
template <typename Convert>
Tensor convertedLines(const Call& call, std::int64_t length, DType dtype, const Convert& convert)
{
    const auto axis = call.attribute("axis", -1);
    const auto lines = moveAxis(call.input(0), axis, -1);
    auto shape = lines.shape();
    const auto given = std::exchange(shape.back(), length);
    if (wantsOnlyShapes(call))
        return moveAxis(full(shape, 0, dtype, call.backend()), -1, axis);
    expectRoomForTable(call.backend(), shape);
    const auto from = lines.toData().converted(DType::UInt32);
    std::vector<std::uint32_t> to(elementCount(shape));
    for (std::int64_t line = 0; line * length < std::ssize(to); ++line)
        convert(
            from.values<std::uint32_t>().subspan(line * given, given), std::span(to).subspan(line * length, length));
    return moveAxis(Tensor::from(Data::of(to, shape).converted(dtype), call.backend().host()), -1, axis);
}

Tensor packCodes(const Call& call)
{
    const auto dtype = typeAttribute(call, "output_type", DType::UInt8);
    const auto layout = codeLayout(call, dtype);
    const auto count = call.input(0).size(call.attribute("axis", -1));
    return convertedLines(call, layout.wordsFor(count), dtype, [&](auto codes, auto words) {
        for (std::int64_t first = 0, place = 0; first < count; first += layout.groupSize) {
            std::int64_t number = 0;
            for (auto i = std::min(first + layout.groupSize, count); i-- > first;) {
                if (codes[i] >= layout.radix)
                    fail("the code {} is not below {}", codes[i], layout.radix);
                number = number * layout.radix + codes[i];
            }
            for (std::int64_t bit = 0; bit < layout.groupBits; ++bit, ++place)
                words[place / layout.wordBits] |= (number >> bit & 1) << place % layout.wordBits;
        }
    });
}

Tensor unpackCodes(const Call& call)
{
    const auto layout = codeLayout(call, call.input(0).dtype());
    const auto count = integerInput(call, 1);
    const auto given = call.input(0).size(call.attribute("axis", -1));
    if (count < 0 || count > maximumElements || layout.wordsFor(count) != given)
        fail("{} words do not hold {} codes", given, count);
    return convertedLines(call, count, DType::UInt8, [&](auto words, auto codes) {
        for (std::int64_t first = 0, place = 0; first < count; first += layout.groupSize) {
            std::int64_t number = 0;
            for (std::int64_t bit = 0; bit < layout.groupBits; ++bit, ++place)
                number |= std::int64_t{words[place / layout.wordBits] >> place % layout.wordBits & 1} << bit;
            if (number >= layout.combinations)
                fail("{} is not a group of {} codes below {}", number, layout.groupSize, layout.radix);
            for (auto i = first; i < std::min(first + layout.groupSize, count); ++i, number /= layout.radix)
                codes[i] = number % layout.radix;
        }
    });
}

} // namespace

void addPacking(Table& table)
{
    table.add("Pack", packCodes, {.mapsFloats = false, .onHost = true});
    table.add("Unpack", unpackCodes, {.hostInputs = {1}, .mapsFloats = false, .onHost = true});
}

} // namespace tensorscope::onnx
