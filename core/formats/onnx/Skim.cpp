#include "core/formats/onnx/Skim.h"

#include "core/formats/onnx/Schema.h"
#include "core/system/System.h"

#include <protozero/exception.hpp>
#include <protozero/types.hpp>
#include <protozero/varint.hpp>

#include <algorithm>

namespace tensorscope::onnx {
namespace {

/// What a field holds, as far as that can lead to a tensor's values.
enum class Content : std::uint8_t { Model, Function, Graph, Node, Attribute, Sparse, Tensor, Values, Other };

struct Nesting {
    Content outer;
    std::uint32_t field;
    Content inner;
};

constexpr Nesting nestings[]{
    {Content::Model, ModelField::Graph, Content::Graph},
    {Content::Model, ModelField::Functions, Content::Function},
    {Content::Function, FunctionField::Node, Content::Node},
    {Content::Graph, GraphField::Node, Content::Node},
    {Content::Graph, GraphField::Initializer, Content::Tensor},
    {Content::Graph, GraphField::Sparse, Content::Sparse},
    {Content::Node, NodeField::Attribute, Content::Attribute},
    {Content::Attribute, AttributeField::Tensor, Content::Tensor},
    {Content::Attribute, AttributeField::Graph, Content::Graph},
    {Content::Attribute, AttributeField::Sparse, Content::Sparse},
    {Content::Sparse, SparseField::Values, Content::Tensor},
    {Content::Sparse, SparseField::Indices, Content::Tensor},
    {Content::Tensor, TensorField::Raw, Content::Values},
    {Content::Tensor, TensorField::Floats, Content::Values},
    {Content::Tensor, TensorField::Doubles, Content::Values},
    {Content::Tensor, TensorField::Int32s, Content::Values},
    {Content::Tensor, TensorField::Int64s, Content::Values},
    {Content::Tensor, TensorField::UInt64s, Content::Values},
};

Content contentOf(Content outer, std::uint64_t field)
{
    const auto* found =
        std::ranges::find_if(nestings, [&](const Nesting& each) { return each.outer == outer && each.field == field; });
    return found == std::end(nestings) ? Content::Other : found->inner;
}

/// Copies a file from its start to its end, and steps over what need not be read.
class Skimmer {
public:
    Skimmer(const Source& source, char* copy) : m_source(source), m_copy(copy) {}

    /// Stops at a damaged field, which the reader then meets as it is in the file.
    void skim(Content content, std::uint64_t place, std::uint64_t end, int depth)
    {
        constexpr int deepest = 64;
        if (content == Content::Values)
            return;
        if (content == Content::Other || end - place < step || depth > deepest) {
            copy(place, end);
            return;
        }
        try {
            while (place < end) {
                const auto key = number(place, end);
                const auto type = static_cast<protozero::pbf_wire_type>(key % 8);
                const auto length = payloadLength(type, place, end);
                if (length > end - place)
                    return;
                const bool nests = type == protozero::pbf_wire_type::length_delimited;
                skim(nests ? contentOf(content, key / 8) : Content::Other, place, place + length, depth + 1);
                place += length;
            }
        } catch (const protozero::exception&) {
            return;
        }
    }

private:
    static constexpr std::uint64_t step = 4096;

    void copy(std::uint64_t start, std::uint64_t end)
    {
        if (end <= m_reached)
            return;
        start = std::max(start, m_reached);
        m_reached = std::min((end + step - 1) / step * step, m_source.size());
        m_source.read(start, std::as_writable_bytes(std::span(m_copy + start, m_reached - start)));
    }

    std::uint64_t number(std::uint64_t& place, std::uint64_t end)
    {
        copy(place, std::min<std::uint64_t>(place + protozero::max_varint_length, end));
        const char* cursor = m_copy + place;
        const auto value = protozero::decode_varint(&cursor, m_copy + end);
        place = cursor - m_copy;
        return value;
    }

    std::uint64_t payloadLength(protozero::pbf_wire_type type, std::uint64_t& place, std::uint64_t end)
    {
        switch (type) {
        case protozero::pbf_wire_type::varint:
            number(place, end);
            return 0;
        case protozero::pbf_wire_type::fixed32:
            return 4;
        case protozero::pbf_wire_type::fixed64:
            return 8;
        case protozero::pbf_wire_type::length_delimited:
            return number(place, end);
        default:
            throw protozero::unknown_pbf_wire_type_exception();
        }
    }

    const Source& m_source;
    char* m_copy;
    std::uint64_t m_reached = 0;
};

} // namespace

void skimModel(const Source& source, const std::function<void(std::string_view)>& look)
{
    // A small file costs little as it is, and one in memory nothing.
    constexpr std::uint64_t smallestSkimmed = 1 << 20;
    const auto size = source.size();
    const auto pages = source.path().empty() || size < smallestSkimmed ? nullptr : host_system::sparseMemory(size);
    if (!pages) {
        source.view(look);
        return;
    }
    Skimmer(source, pages.get()).skim(Content::Model, 0, size, 0);
    look({pages.get(), size});
}

} // namespace tensorscope::onnx
