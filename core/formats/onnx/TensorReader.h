#pragma once

#include "core/formats/onnx/ExternalFiles.h"
#include "core/graph/Graph.h"

#include <set>

namespace tensorscope::onnx {

/// Describes the tensors in a source that is being viewed, and arranges for their values to be read later.
class TensorReader {
public:
    TensorReader(std::shared_ptr<const Source> source, std::string_view view);

    /// A TensorProto's name, type and shape, with a constant unless nothing can hold its values.
    Value read(std::string_view message) const;
    /// The same for a SparseTensorProto, which loads as a dense array.
    Value readSparse(std::string_view message) const;
    /// The external files that the tensors so far have named, as they spell them.
    const std::set<std::string>& locations() const { return m_locations; }

private:
    std::function<Data()> loader(std::string_view message, const Value& value, const Shape& shape) const;

    std::shared_ptr<const Source> m_source;
    std::shared_ptr<ExternalFiles> m_external;
    const char* m_start;
    mutable std::set<std::string> m_locations;
};

/// Sets a value's type, or its foreign type, from ONNX's number.
void setElementType(Value& value, std::int64_t number);
/// Makes a value a constant, with its type and shape.
void setConstant(Value& value, Constant constant);

} // namespace tensorscope::onnx
