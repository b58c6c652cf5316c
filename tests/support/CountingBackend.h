#pragma once

#include "core/tensor/Backend.h"

namespace tensorscope::test {

/// Stands for a device: it has another backend compute, and counts the bytes of the tensors that it is asked for.
class CountingBackend final : public Backend {
public:
    CountingBackend(std::shared_ptr<Backend> inner, std::shared_ptr<Backend> host)
        : Backend(inner->info(), std::move(host)), m_inner(std::move(inner))
    {
    }

    std::size_t downloaded() const { return m_downloaded; }

    std::shared_ptr<Buffer> upload(const Data& data) override
    {
        return std::make_shared<Held>(shared_from_this(), m_inner->upload(data));
    }
    std::vector<Data> download(std::span<const Tensor> tensors) override
    {
        for (const auto& tensor : tensors)
            m_downloaded += tensor.byteCount();
        return m_inner->download(inside(tensors));
    }
    std::vector<Statistics> statistics(std::span<const Tensor> tensors) override
    {
        return m_inner->statistics(inside(tensors));
    }
    std::vector<std::int64_t> histogram(const Tensor& tensor, double low, double high, int bins) override
    {
        return m_inner->histogram(inside({&tensor, 1}).front(), low, high, bins);
    }
    void beginInterval(std::int64_t tag, bool timed) override { m_inner->beginInterval(tag, timed); }
    void endInterval() override { m_inner->endInterval(); }
    std::vector<Interval> takeIntervals() override { return m_inner->takeIntervals(); }

protected:
    Tensor compute(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& type) override
    {
        const auto result = m_inner->run(kernel, inside(inputs), type);
        return {std::make_shared<Held>(shared_from_this(), result.buffer()), type, result.strides(), result.offset()};
    }

private:
    struct Held final : Buffer {
        Held(std::shared_ptr<Backend> backend, std::shared_ptr<Buffer> buffer)
            : Buffer(std::move(backend), buffer->byteCount()), inner(std::move(buffer))
        {
        }

        std::shared_ptr<Buffer> inner;
    };

    static std::vector<Tensor> inside(std::span<const Tensor> tensors)
    {
        std::vector<Tensor> inner;
        for (const auto& x : tensors)
            inner.emplace_back(dynamic_cast<const Held&>(*x.buffer()).inner, x.type(), x.strides(), x.offset());
        return inner;
    }

    std::shared_ptr<Backend> m_inner;
    std::size_t m_downloaded = 0;
};

} // namespace tensorscope::test
