#include "core/formats/tflite/Contents.h"

#include "core/formats/tflite/Builtins.h"

#include <algorithm>
#include <unordered_set>

// The numbers of the fields are those of TensorFlow Lite's schema, version 3.
namespace tensorscope::tflite {
namespace {

// clang-format off
constexpr StoredType storedTypes[]{{"float32", DType::Float32}, {"float16", DType::Float16}, {"int32", DType::Int32},
    {"uint8", DType::UInt8}, {"int64", DType::Int64}, {"string"}, {"bool", DType::Bool}, {"int16", DType::Int16},
    {"complex64", DType::Float32}, {"int8", DType::Int8}, {"float64", DType::Float64}, {"complex128", DType::Float64},
    {"uint64", DType::UInt64}, {"resource"}, {"variant"}, {"uint32", DType::UInt32}, {"uint16", DType::UInt16},
    {"int4", DType::Int8, 4}, {"bfloat16", DType::BFloat16}, {"int2", DType::Int8, 2}, {"uint4", DType::UInt8, 4},
    {"float8_e4m3fn"}, {"float8_e5m2"}};
// clang-format on

void expectListed(std::int64_t index, std::size_t count, std::string_view what)
{
    if (index < 0 || std::cmp_greater_equal(index, count))
        fail("it refers to {} {}, but has {}; download or convert it again", what, index, count);
}

std::vector<std::int32_t> sparseIndicesIn(const FlatTable& level, int field)
{
    const auto list = level.table(field + 1);
    const auto kind = level.number<std::uint8_t>(field);
    return kind == 1 ? list.numbers<std::int32_t, std::int32_t>(0)
        : kind == 2  ? list.numbers<std::uint16_t, std::int32_t>(0)
                     : list.numbers<std::uint8_t, std::int32_t>(0);
}

std::shared_ptr<const Sparsity> sparsityIn(const FlatTable& table)
{
    Sparsity sparsity{table.numbers<std::int32_t>(0), table.numbers<std::int32_t>(1)};
    for (const auto& level : table.tables(2)) {
        sparsity.levels.push_back({level.number<std::int8_t>(0) == 0, level.number<std::int32_t>(1),
            sparseIndicesIn(level, 2), sparseIndicesIn(level, 4)});
    }
    return sparsity.levels.empty() ? nullptr : std::make_shared<const Sparsity>(std::move(sparsity));
}

class ContentsReader {
public:
    explicit ContentsReader(std::string_view bytes) : m_bytes(bytes), m_file(bytes) {}

    Contents read()
    {
        const auto model = FlatTable::rootOf(m_file);
        if (const auto version = model.number<std::uint32_t>(0); version != 3)
            fail("it has version {} of TensorFlow Lite's schema, and only version 3 is known", version);
        for (const auto& code : model.tables(1))
            m_operators.push_back(operatorNamedBy(code));
        for (const auto& buffer : model.tables(4)) {
            // In a file of more than 2 GiB they follow the FlatBuffer.
            const Stretch outside{buffer.number<std::uint64_t>(1), buffer.number<std::uint64_t>(2)};
            m_buffers.push_back(outside.offset > 1 ? checked(outside) : buffer.stretch(0));
        }
        Contents contents{model.words(3)};
        const auto subgraphs = model.tables(2);
        if (subgraphs.empty())
            fail("it has no graph; convert it again");
        for (const auto& subgraph : subgraphs)
            contents.subgraphs.push_back(subgraphIn(subgraph, subgraphs.size()));
        for (const auto& entry : model.tables(6)) {
            if (const auto index = entry.number<std::uint32_t>(1); index < m_buffers.size())
                contents.metadata[entry.words(0)] = bytesAt(m_buffers[index]);
        }
        for (const auto& signature : model.tables(7))
            contents.signatures.push_back(signatureIn(signature, contents.subgraphs));
        return contents;
    }

private:
    Stretch checked(Stretch stretch) const
    {
        FlatFile::expect(stretch.offset <= m_bytes.size() && stretch.size <= m_bytes.size() - stretch.offset);
        return stretch;
    }

    std::string bytesAt(Stretch stretch)
    {
        m_file.spend(stretch.size);
        return std::string(m_bytes.substr(stretch.offset, stretch.size));
    }

    std::string distinctName(const std::string& wanted)
    {
        auto name = wanted.empty() ? fmt::format("tensor_{}", m_names.size()) : wanted;
        while (!m_names.insert(name).second)
            name += fmt::format("#{}", m_names.size());
        return name;
    }

    TensorEntry tensorIn(const FlatTable& table)
    {
        TensorEntry tensor{distinctName(table.words(3)), storedType(table.number<std::int8_t>(1)),
            table.numbers<std::int32_t>(0), table.numbers<std::int32_t>(7), table.number<std::uint8_t>(8) != 0,
            table.number<std::uint8_t>(5) != 0};
        if (tensor.signature.size() != tensor.shape.size())
            tensor.signature = tensor.shape;
        if (tensor.shape.size() >= maximumRank)
            fail("its tensor {} has {} axes, and the limit is {}", tensor.name, tensor.shape.size(), maximumRank - 1);
        if (const auto buffer = table.number<std::uint32_t>(2); buffer > 0) {
            expectListed(buffer, m_buffers.size(), "buffer");
            tensor.offset = m_buffers[buffer].offset;
            tensor.size = m_buffers[buffer].size;
        }
        const auto quantisation = table.table(4);
        Scales scales{quantisation.numbers<float, double>(2), quantisation.numbers<std::int64_t>(3),
            tensor.shape.size() > 1 ? quantisation.number<std::int32_t>(6) : 0};
        const bool isScaled = std::ranges::any_of(scales.scales, [](double scale) { return scale != 0; });
        if (isScaled && tensor.type.dtype && isInteger(*tensor.type.dtype))
            tensor.scales = std::move(scales);
        if (quantisation.number<std::uint8_t>(4) != 0)
            tensor.unsupported = "a tensor that is quantised in blocks, or in a way of its own";
        if (table.number<std::uint32_t>(10) != 0)
            tensor.unsupported = "a weight in another file";
        tensor.sparsity = sparsityIn(table.table(6));
        return tensor;
    }

    OperatorEntry operatorIn(const FlatTable& table, std::size_t tensors, std::size_t subgraphs)
    {
        const auto code = table.number<std::uint32_t>(0);
        expectListed(code, m_operators.size(), "operator");
        m_file.spend(m_operators[code].size());
        OperatorEntry entry{m_operators[code], table.numbers<std::int32_t>(1), table.numbers<std::int32_t>(2),
            table.numbers<std::int32_t>(8)};
        for (const auto* list : {&entry.inputs, &entry.outputs, &entry.intermediates}) {
            for (const auto index : *list | std::views::filter([](std::int64_t each) { return each != -1; }))
                expectListed(index, tensors, "tensor");
        }
        readOptions(table, entry);
        const Stretch outside{table.number<std::uint64_t>(9), table.number<std::uint64_t>(10)};
        readCustomOptions(bytesAt(outside.offset > 1 ? checked(outside) : table.stretch(5)), entry);
        for (const auto& [attribute, index] : entry.subgraphs)
            expectListed(index, subgraphs, "subgraph");
        return entry;
    }

    Subgraph subgraphIn(const FlatTable& table, std::size_t subgraphs)
    {
        Subgraph subgraph{table.words(4), {}, table.numbers<std::int32_t>(1), table.numbers<std::int32_t>(2)};
        for (const auto& tensor : table.tables(0))
            subgraph.tensors.push_back(tensorIn(tensor));
        for (const auto* list : {&subgraph.inputs, &subgraph.outputs}) {
            for (const auto index : *list)
                expectListed(index, subgraph.tensors.size(), "tensor");
        }
        for (const auto& entry : table.tables(3))
            subgraph.operators.push_back(operatorIn(entry, subgraph.tensors.size(), subgraphs));
        return subgraph;
    }

    static Signature signatureIn(const FlatTable& table, const std::vector<Subgraph>& subgraphs)
    {
        Signature signature{table.words(2), table.number<std::uint32_t>(4)};
        expectListed(signature.subgraph, subgraphs.size(), "subgraph");
        for (const auto field : {0, 1}) {
            for (const auto& entry : table.tables(field)) {
                signature.tensors.emplace_back(entry.words(0), entry.number<std::uint32_t>(1));
                expectListed(signature.tensors.back().second, subgraphs[signature.subgraph].tensors.size(), "tensor");
            }
        }
        return signature;
    }

    std::string_view m_bytes;
    FlatFile m_file;
    std::vector<std::string> m_operators;
    std::vector<Stretch> m_buffers;
    std::unordered_set<std::string> m_names;
};

} // namespace

StoredType storedType(int code)
{
    return code >= 0 && code < std::ssize(storedTypes) ? storedTypes[code] : StoredType{"unknown"};
}

Contents contentsOf(const Source& source)
{
    Contents contents;
    source.view([&](std::string_view bytes) { contents = ContentsReader(bytes).read(); });
    return contents;
}

} // namespace tensorscope::tflite
