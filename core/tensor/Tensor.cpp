#include "core/tensor/Tensor.h"

#include "core/tensor/Backend.h"
#include "core/tensor/Moves.h"
#include "core/tensor/Node.h"
#include "core/tensor/Packed.h"

#include <algorithm>

namespace tensorscope {
namespace {

/// Large enough for any shape, list of pads or list of scales.
constexpr std::int64_t largestHostCopy = 64;

/// As Backend::download() takes it.
Tensor readied(const Tensor& x)
{
    if (auto* observer = x.backend().observer())
        observer->read(x);
    return contiguous(unpacked(x.detached()));
}

} // namespace

Tensor footprint(const Tensor& x)
{
    std::int64_t first = x.offset();
    std::int64_t last = x.offset();
    for (std::size_t axis = 0; axis < x.rank(); ++axis)
        (x.strides()[axis] < 0 ? first : last) += (x.shape()[axis] - 1) * x.strides()[axis];
    return {x.buffer(), {x.dtype(), {last - first + 1}}, {1}, first};
}

Tensor wholeBufferOf(const Tensor& x)
{
    return {x.buffer(), {x.dtype(), {static_cast<std::int64_t>(x.buffer()->byteCount() / sizeOf(x.dtype()))}}};
}

Buffer::Buffer(std::shared_ptr<Backend> backend, std::size_t byteCount)
    : m_backend(std::move(backend)), m_byteCount(byteCount)
{
    const auto live = m_backend->m_liveBytes += byteCount;
    auto peak = m_backend->m_peakBytes.load();
    while (live > peak && !m_backend->m_peakBytes.compare_exchange_weak(peak, live)) {
    }
}

Buffer::Buffer(std::shared_ptr<const Packed> packed, std::size_t byteCount)
    : m_backend(packed->rows.backend().shared_from_this()), m_byteCount(byteCount), m_constant(true),
      m_packed(std::move(packed))
{
}

Buffer::~Buffer()
{
    m_backend->m_liveBytes -= m_packed ? 0 : m_byteCount;
}

const Tensor::View Tensor::noView;

Tensor::Tensor(std::shared_ptr<Buffer> buffer, TensorType type) : m_buffer(std::move(buffer))
{
    const auto size = elementCount(type.shape);
    auto strides = contiguousStrides(type.shape);
    m_view = std::make_shared<View>(View{std::move(type), std::move(strides), 0, size});
}

Tensor::Tensor(std::shared_ptr<Buffer> buffer, TensorType type, Strides strides, std::int64_t offset)
    : m_buffer(std::move(buffer))
{
    const auto size = elementCount(type.shape);
    m_view = std::make_shared<View>(View{std::move(type), std::move(strides), offset, size});
}

Tensor Tensor::from(const Data& data, Backend& backend)
{
    return {backend.upload(data), {data.dtype(), data.shape()}};
}

Tensor Tensor::constant(const Data& data, Backend& backend)
{
    auto tensor = from(data, backend);
    tensor.m_buffer->m_constant = true;
    if (data.size() <= largestHostCopy && &backend.host() != &backend)
        tensor.m_buffer->m_hostCopy = data;
    return tensor;
}

bool Tensor::isContiguous() const
{
    std::int64_t expected = 1;
    for (auto axis = rank(); axis-- > 0;) {
        if (shape()[axis] != 1 && strides()[axis] != expected)
            return size() == 0;
        expected *= shape()[axis];
    }
    return true;
}

Tensor Tensor::to(Backend& target) const
{
    if (&target == &backend())
        return *this;
    return recorded(copiedTo(target).holding(container()), primitive::Transfer{}, {this, 1});
}

Tensor Tensor::copiedTo(Backend& target) const
{
    if (const auto& copy = m_buffer->hostCopy()) {
        auto moved = detached();
        moved.m_buffer = target.upload(*copy);
        return moved;
    }
    if (const auto* packed = m_buffer->packed(); packed != nullptr && byteCount() == m_buffer->byteCount())
        return over(
            packedWeight({packed->type, packed->rows.to(target), packed->scales ? packed->scales.to(target) : Tensor()})
                .buffer());
    if (size() > 0) {
        // A broadcast travels as the few values that it repeats.
        if (const auto stretch = footprint(*this); stretch.size() < size())
            return {target.upload(stretch.toData()), type(), strides(), offset() - stretch.offset()};
    }
    return from(toData(), target);
}

Data Tensor::toData() const
{
    if (m_buffer->hostCopy())
        return to(backend().host()).toData();
    const Tensor dense = readied(*this);
    return backend().download({&dense, 1}).front();
}

Tensor Tensor::requiringGradient() const
{
    expectFloating(dtype());
    return withNode(std::make_shared<Node>(std::nullopt, std::vector<Tensor>(), detached()));
}

Tensor Tensor::withNode(std::shared_ptr<const Node> node) const
{
    Tensor result;
    result.m_buffer = m_buffer;
    result.m_view = m_view;
    result.m_node = std::move(node);
    return result;
}

Tensor Tensor::over(std::shared_ptr<Buffer> buffer) const
{
    Tensor result;
    result.m_buffer = std::move(buffer);
    result.m_view = m_view;
    return result;
}

Tensor Tensor::holding(std::shared_ptr<const Container> container) const
{
    auto result = *this;
    if (container != view().container)
        result.m_view = std::make_shared<View>(View{type(), strides(), offset(), size(), std::move(container)});
    return result;
}

void expectFloating(DType dtype)
{
    if (!isFloating(dtype))
        fail("a tensor of {} has no gradient; only floating tensors have one", nameOf(dtype));
}

std::vector<Data> toData(std::span<const Tensor> tensors)
{
    std::vector<Data> result(tensors.size());
    std::vector<const Backend*> visited;
    for (const auto& first : tensors) {
        auto& backend = first.backend();
        if (std::ranges::find(visited, &backend) != visited.end())
            continue;
        visited.push_back(&backend);
        std::vector<Tensor> batch;
        std::vector<std::size_t> places;
        for (std::size_t place = 0; place < tensors.size(); ++place) {
            if (&tensors[place].backend() == &backend) {
                batch.push_back(readied(tensors[place]));
                places.push_back(place);
            }
        }
        auto arrays = backend.download(batch);
        for (std::size_t i = 0; i < places.size(); ++i)
            result[places[i]] = std::move(arrays[i]);
    }
    return result;
}

} // namespace tensorscope
