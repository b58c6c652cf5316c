#pragma once

#include "core/graph/Graph.h"
#include "core/tensor/Error.h"

namespace tensorscope {

/// One thing that a person does to a model, to see what follows.
struct Change {
    enum class Kind : std::uint8_t { Zero, Scale, Paint, Replace, Attribute, Add };
    /// In a region, every position along an axis.
    static constexpr std::int64_t all = -1;

    Kind kind = Kind::Zero;
    /// A weight, an input or a layer's result. For an attribute, the layer.
    std::string target;
    /// The tensor's, when the change was made.
    DType dtype = DType::Float32;
    Shape shape;
    /// What is zeroed or scaled: a position along each axis, or `all`.
    Shape region;
    /// The factor, the value that is painted, or what stands for zero: a quantised tensor's zero point.
    double number = 0;
    /// The row-major positions that are painted.
    std::vector<std::int64_t> cells;
    /// The replacement, or the direction that is added along the last axis times the factor, and where it came from.
    Data data;
    std::string file;
    std::string attribute;
    std::string text; ///< its value: "1e-5", "2, 2" or "SAME_UPPER"

    bool hasFile() const { return kind == Kind::Replace || kind == Kind::Add; }
};

/// "zero", "scale", "paint", "replace", "attribute" or "add".
std::string_view nameOf(Change::Kind kind);
/// "Zeroed [0, 5, :, :]", "Set epsilon to 1e-3".
std::string describe(const Change& change);

/// A model after some changes. A weight or an attribute is changed in place. Any other tensor gets a layer after it, a
/// Where, a Mul or an Add, which takes over its name. So the result is an ordinary model, with gradients, that can be
/// saved.
struct EditedModel {
    std::shared_ptr<const Model> base;
    std::vector<Change> changes;
    /// Its values begin with the base's, under the same ids.
    std::shared_ptr<const Model> model;
    /// For each change, the tensor that shows it; noValue for an attribute.
    std::vector<ValueId> results;
    /// The constants that were changed or added, and the attributes that were set, by layer.
    std::map<ValueId, Data> arrays;
    std::map<std::string, std::map<std::string, std::string>> settings;
};

/// A change that does not fit the model. The message names its tensor or layer.
class UnfitChange : public Error {
public:
    UnfitChange(const std::string& message, std::size_t position) : Error(message), m_position(position) {}

    std::size_t position() const { return m_position; }

private:
    std::size_t m_position;
};

/// Throws UnfitChange.
EditedModel applyChanges(std::shared_ptr<const Model> base, std::vector<Change> changes);

} // namespace tensorscope
