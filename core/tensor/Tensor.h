#pragma once

#include "core/tensor/Data.h"
#include "core/tensor/Primitive.h"

#include <optional>

namespace tensorscope {

class Backend;
struct Node;
struct Packed;

/// Memory on a backend. It is written once, by the kernel or upload that made it, and keeps its backend alive.
class Buffer {
public:
    Buffer(std::shared_ptr<Backend> backend, std::size_t byteCount);
    /// Stands for so many bytes of float32, which are stored otherwise; see Packed.h.
    Buffer(std::shared_ptr<const Packed> packed, std::size_t byteCount);
    virtual ~Buffer();
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;

    Backend& backend() const { return *m_backend; }
    std::size_t byteCount() const { return m_byteCount; }

    /// Whether this is a model's constant, which is worth packing for a kernel once.
    bool isConstant() const { return m_constant; }
    /// Null unless it is a packed weight's, which a backend's kernels never get.
    const Packed* packed() const { return m_packed.get(); }
    /// A small constant's contents, which can so be read without waiting for a device.
    const std::optional<Data>& hostCopy() const { return m_hostCopy; }

private:
    friend class Tensor;

    std::shared_ptr<Backend> m_backend;
    std::size_t m_byteCount;
    bool m_constant = false;
    std::optional<Data> m_hostCopy;
    std::shared_ptr<const Packed> m_packed;
};

/// Makes a vector stand for a sequence or an empty optional; see Sequences.h.
struct Container {
    std::vector<Shape> items;
    bool isAbsent = false;
};

/// An immutable, strided view of a backend's buffer. Cheap to copy.
class Tensor {
public:
    /// No tensor: an optional input that is left out.
    Tensor() = default;
    /// A row-major view of a whole buffer.
    Tensor(std::shared_ptr<Buffer> buffer, TensorType type);
    /// Any view; strides and offset count elements.
    Tensor(std::shared_ptr<Buffer> buffer, TensorType type, Strides strides, std::int64_t offset);

    /// Puts data on a backend.
    static Tensor from(const Data& data, Backend& backend);
    /// The same for data that will be used again and again, such as a weight.
    static Tensor constant(const Data& data, Backend& backend);

    explicit operator bool() const { return m_buffer != nullptr; }
    const TensorType& type() const { return view().type; }
    DType dtype() const { return type().dtype; }
    const Shape& shape() const { return type().shape; }
    std::size_t rank() const { return type().shape.size(); }
    /// The size along an axis; negative ones count from the end.
    std::int64_t size(std::int64_t axis) const { return type().shape[resolveAxis(axis, rank())]; }
    /// The number of elements.
    std::int64_t size() const { return view().size; }
    std::size_t byteCount() const { return static_cast<std::size_t>(size()) * sizeOf(dtype()); }
    const Strides& strides() const { return view().strides; }
    std::int64_t offset() const { return view().offset; }
    /// Whether the elements lie in row-major order from offset() on, without gaps.
    bool isContiguous() const;

    const std::shared_ptr<Buffer>& buffer() const { return m_buffer; }
    Backend& backend() const { return m_buffer->backend(); }
    /// The same view of another buffer, or of none, without a history.
    Tensor over(std::shared_ptr<Buffer> buffer) const;

    /// The same values on another backend.
    Tensor to(Backend& backend) const;
    /// The values on the host. Waits for the device.
    Data toData() const;

    /// The same values as a leaf of a new graph: whatever is computed from it remembers how. Fails unless floating.
    Tensor requiringGradient() const;
    /// The same values without their history, so that no gradient flows through them.
    Tensor detached() const { return withNode(nullptr); }
    /// How it was made; null unless it descends from a tensor that requires a gradient.
    const std::shared_ptr<const Node>& node() const { return m_node; }
    Tensor withNode(std::shared_ptr<const Node> node) const;

    /// Null for a plain tensor, as is the result of any operation.
    const std::shared_ptr<const Container>& container() const { return view().container; }
    Tensor holding(std::shared_ptr<const Container> container) const;

private:
    struct View {
        TensorType type;
        Strides strides;
        std::int64_t offset = 0;
        std::int64_t size = 1;
        std::shared_ptr<const Container> container;
    };

    static const View noView;

    const View& view() const { return m_view ? *m_view : noView; }
    Tensor copiedTo(Backend& target) const;

    std::shared_ptr<Buffer> m_buffer;
    std::shared_ptr<const View> m_view; ///< shared, so that a copy allocates nothing
    std::shared_ptr<const Node> m_node;
};

/// The stretch of its buffer that a non-empty view touches, as a vector.
Tensor footprint(const Tensor& x);

/// All of its buffer, likewise.
Tensor wholeBufferOf(const Tensor& x);

/// Fails, naming the type, unless tensors of it can have gradients.
void expectFloating(DType dtype);

/// The values of several tensors, with one wait for each device.
std::vector<Data> toData(std::span<const Tensor> tensors);

} // namespace tensorscope
