#include "core/formats/language/Gguf.h"

#include "core/formats/onnx/TensorReader.h"
#include "core/graph/Spelling.h"
#include "core/tensor/Primitive.h"
#include "core/text/Unicode.h"

#include <set>

namespace tensorscope::language {
namespace {

constexpr std::uint64_t mostGgufTensors = 1 << 20;
constexpr std::uint64_t mostGgufValues = 1 << 24;
constexpr std::uint64_t longestGgufText = 1 << 26;

/// A tensor's type, by its number in the file.
struct GgufType {
    std::uint32_t number;
    std::variant<DType, BlockType, std::string_view> meaning;
};

constexpr GgufType ggufTypes[]{{0, DType::Float32}, {1, DType::Float16}, {2, BlockType::Q4_0}, {3, BlockType::Q4_1},
    {6, BlockType::Q5_0}, {7, BlockType::Q5_1}, {8, BlockType::Q8_0}, {9, "Q8_1"}, {10, BlockType::Q2_K},
    {11, BlockType::Q3_K}, {12, BlockType::Q4_K}, {13, BlockType::Q5_K}, {14, BlockType::Q6_K}, {15, "Q8_K"},
    {16, "IQ2_XXS"}, {17, "IQ2_XS"}, {18, "IQ3_XXS"}, {19, "IQ1_S"}, {20, BlockType::IQ4_NL}, {21, "IQ3_S"},
    {22, "IQ2_S"}, {23, BlockType::IQ4_XS}, {24, DType::Int8}, {25, DType::Int16}, {26, DType::Int32},
    {27, DType::Int64}, {28, DType::Float64}, {29, "IQ1_M"}, {30, DType::BFloat16}, {34, "TQ1_0"}, {35, "TQ2_0"},
    {39, "MXFP4"}, {40, "NVFP4"}, {41, "Q1_0"}};

struct TensorEntry {
    std::string name;
    Shape shape;
    std::uint32_t type = 0;
    std::uint64_t offset = 0;
};

class HeaderReader {
public:
    explicit HeaderReader(std::string_view bytes) : m_all(bytes), m_rest(bytes) {}

    std::uint64_t position() const { return m_all.size() - m_rest.size(); }

    template <typename T>
    T next()
    {
        T number{};
        const auto bytes = take(sizeof number);
        std::memcpy(&number, bytes.data(), bytes.size());
        return number;
    }

    std::uint64_t count(std::string_view what, std::uint64_t most)
    {
        const auto number = next<std::uint64_t>();
        if (number > most)
            fail("it claims {} {}, and the limit is {}, so it is probably damaged", number, what, most);
        return number;
    }

    std::string text() { return asValidUtf8(take(count("bytes for a text", longestGgufText))); }

    nlohmann::json value(std::uint32_t type, int depth = 0)
    {
        constexpr int deepest = 8;
        if (++m_values > mostGgufValues || depth > deepest)
            fail("its metadata has more than {} values, or lists more than {} deep", mostGgufValues, deepest);
        // clang-format off
        switch (type) {
        case 0: return next<std::uint8_t>();
        case 1: return next<std::int8_t>();
        case 2: return next<std::uint16_t>();
        case 3: return next<std::int16_t>();
        case 4: return next<std::uint32_t>();
        case 5: return next<std::int32_t>();
        // The number that was meant, such as 1e-5, and not the float32 nearest to it.
        case 6: return spelledNumber<double>(fmt::to_string(next<float>())).value_or(0);
        case 7: return next<std::uint8_t>() != 0;
        case 8: return text();
        case 9: return list(depth);
        case 10: return next<std::uint64_t>();
        case 11: return next<std::int64_t>();
        case 12: return next<double>();
        default: fail("its metadata has a value of the unknown type {}, so it is probably damaged", type);
        }
        // clang-format on
    }

    TensorEntry tensor()
    {
        TensorEntry entry{text()};
        const auto rank = next<std::uint32_t>();
        if (rank > maximumRank)
            fail("its tensor {} has {} axes, so it is probably damaged", entry.name, rank);
        // The innermost axis comes first.
        for (std::uint32_t axis = 0; axis < rank; ++axis)
            entry.shape.insert(
                entry.shape.begin(), static_cast<std::int64_t>(count("elements along an axis", maximumElements)));
        entry.type = next<std::uint32_t>();
        entry.offset = next<std::uint64_t>();
        return entry;
    }

private:
    std::string_view take(std::uint64_t size)
    {
        if (size > m_rest.size())
            fail("it ends inside its own header; download it again");
        return std::exchange(m_rest, m_rest.substr(size)).substr(0, size);
    }

    nlohmann::json list(int depth)
    {
        const auto type = next<std::uint32_t>();
        auto items = nlohmann::json::array();
        for (auto left = count("items for a list", mostGgufValues); left > 0; --left)
            items.push_back(value(type, depth + 1));
        return items;
    }

    std::string_view m_all;
    std::string_view m_rest;
    std::uint64_t m_values = 0;
};

Value valueOfEntry(const TensorEntry& entry, const std::shared_ptr<const Source>& source, std::uint64_t start)
{
    Value value{.name = entry.name};
    const auto* type = std::ranges::find(ggufTypes, entry.type, &GgufType::number);
    if (type == std::end(ggufTypes) || std::holds_alternative<std::string_view>(type->meaning)) {
        value.foreignType = type == std::end(ggufTypes) ? fmt::format("GGUF's {}", entry.type)
                                                        : std::string(std::get<std::string_view>(type->meaning));
        for (value.shape.emplace(); const auto size : entry.shape)
            value.shape->push_back({size});
        return value;
    }
    const auto* blocks = std::get_if<BlockType>(&type->meaning);
    TensorType stored{blocks != nullptr ? DType::UInt8 : std::get<DType>(type->meaning), entry.shape};
    if (blocks != nullptr && (entry.shape.empty() || entry.shape.back() % layoutOf(*blocks).values != 0))
        fail("its tensor {} of {} does not fill whole blocks of {}", entry.name, shapeText(entry.shape),
            layoutOf(*blocks).name);
    if (elementCount(entry.shape); blocks != nullptr)
        stored.shape.back() = bytesFor(*blocks, entry.shape.back());
    if (const auto room = source->size() - std::min(start, source->size());
        entry.offset > room || stored.byteCount() > room - entry.offset)
        fail("it is too short to hold the tensor {}; download it again", entry.name);
    const auto read = [source, stored, offset = start + entry.offset] {
        Data data(stored.dtype, stored.shape);
        source->read(offset, data.writableBytes());
        return data;
    };
    if (blocks == nullptr)
        onnx::setConstant(value, {stored.dtype, entry.shape, read});
    else if (entry.shape.size() == 2 && elementCount(entry.shape) > 0)
        onnx::setConstant(value, {DType::Float32, entry.shape, {*blocks, read}});
    else
        onnx::setConstant(
            value, {DType::Float32, entry.shape, [read, type = *blocks] { return unpackBlocks(type, read()); }});
    return value;
}

} // namespace

bool isGguf(const Source& source)
{
    return source.start(4) == "GGUF";
}

Gguf readGguf(const std::shared_ptr<const Source>& source)
{
    Gguf file{nlohmann::json::object()};
    std::vector<TensorEntry> entries;
    std::uint64_t end = 0;
    if (!isGguf(*source))
        fail("this is not a GGUF");
    source->view([&](std::string_view bytes) {
        HeaderReader header(bytes);
        header.next<std::uint32_t>();
        if (const auto version = header.next<std::uint32_t>(); version != 2 && version != 3)
            throw Unsupported(fmt::format(
                "it is a GGUF of version {}, and only 2 and 3 can be read, in little-endian order", version));
        const auto tensors = header.count("tensors", mostGgufTensors);
        for (auto left = header.count("keys", mostGgufTensors); left > 0; --left) {
            auto& value = file.metadata[header.text()];
            value = header.value(header.next<std::uint32_t>());
        }
        while (entries.size() < tensors)
            entries.push_back(header.tensor());
        end = header.position();
    });
    const auto alignment = memberOr(file.metadata, "general.alignment", std::uint32_t{32});
    if (!std::has_single_bit(alignment))
        fail("its general.alignment of {} is no power of two", alignment);
    std::set<std::string_view> names;
    for (const auto& entry : entries) {
        if (!names.insert(entry.name).second)
            fail("it has two tensors called {}", entry.name);
        file.tensors.push_back(valueOfEntry(entry, source, (end + alignment - 1) / alignment * alignment));
    }
    return file;
}

std::vector<std::string> partsOfGguf(const std::string& name)
{
    constexpr std::string_view ending = "-00001-of-00003.gguf";
    const auto stem = name.substr(0, name.size() - std::min(name.size(), ending.size()));
    const bool isPart =
        name.size() >= ending.size() && name.ends_with(".gguf") && name.substr(stem.size() + 6, 4) == "-of-";
    const auto count = isPart ? spelledNumber<int>(name.substr(stem.size() + 10, 5)).value_or(0) : 0;
    std::vector<std::string> parts;
    for (int part = 1; part <= count; ++part)
        parts.push_back(fmt::format("{}-{:05}-of-{:05}.gguf", stem, part, count));
    return parts;
}

} // namespace tensorscope::language
