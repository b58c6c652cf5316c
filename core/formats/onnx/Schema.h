#pragma once

#include <cstdint>

/// The field numbers of onnx.proto, by message.
namespace tensorscope::onnx {

// clang-format off
struct ModelField { enum : std::uint32_t { IrVersion = 1, Producer, ProducerVersion, Doc = 6, Graph, Opset, Metadata = 14, Functions = 25 }; };
struct OpsetField { enum : std::uint32_t { Domain = 1, Version }; };
struct EntryField { enum : std::uint32_t { Key = 1, Value }; };
struct GraphField { enum : std::uint32_t { Node = 1, Name, Initializer = 5, Input = 11, Output, ValueInfo, Sparse = 15, Metadata }; };
struct NodeField { enum : std::uint32_t { Input = 1, Output, Name, Op, Attribute, Domain = 7, Overload, Metadata }; };
struct AttributeField {
    enum : std::uint32_t { Name = 1, Float, Int, String, Tensor, Graph, Floats, Ints, Strings, Type = 20, Reference, Sparse };
};
struct FunctionField { enum : std::uint32_t { Name = 1, Input = 4, Output, Node = 7, Opset = 9, Domain, Defaults, Overload = 13 }; };
struct ValueField { enum : std::uint32_t { Name = 1, Type }; };
struct TypeField { enum : std::uint32_t { Tensor = 1, Sequence = 4, Map, Sparse = 8, Optional }; };
struct TensorTypeField { enum : std::uint32_t { Element = 1, Shape }; };
struct ShapeField { enum : std::uint32_t { Dimension = 1 }; };
struct DimensionField { enum : std::uint32_t { Size = 1, Name }; };
struct TensorField {
    enum : std::uint32_t {
        Sizes = 1, Element, Floats = 4, Int32s, Int64s = 7, Name, Raw, Doubles, UInt64s, External = 13, Location
    };
};
/// SequenceProto's and OptionalProto's.
struct ContainerField { enum : std::uint32_t { Kind = 2, Tensor, Sequence = 5 }; static constexpr int tensorKind = 1; };
struct HolderTypeField { enum : std::uint32_t { Element = 1 }; };
struct SparseField { enum : std::uint32_t { Values = 1, Indices, Sizes }; };
// clang-format on

} // namespace tensorscope::onnx
