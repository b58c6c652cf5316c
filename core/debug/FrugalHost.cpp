#include "core/debug/FrugalHost.h"

namespace tensorscope {

namespace {

constexpr std::size_t mostFrugalBytes = std::size_t{16} << 20U;

/// The host's buffer, counted against another backend's limit.
class LentBuffer final : public Buffer {
public:
    LentBuffer(std::shared_ptr<Backend> borrower, std::shared_ptr<Buffer> real)
        : Buffer(std::move(borrower), real->byteCount()), m_real(std::move(real))
    {
    }

    const std::shared_ptr<Buffer>& real() const { return m_real; }

private:
    std::shared_ptr<Buffer> m_real;
};

Tensor asTheHostHasIt(const Tensor& lent)
{
    return {static_cast<const LentBuffer&>(*lent.buffer()).real(), lent.type(), lent.strides(), lent.offset()};
}

std::vector<Tensor> asTheHostHasThem(std::span<const Tensor> lent)
{
    std::vector<Tensor> tensors;
    for (const auto& tensor : lent)
        tensors.push_back(asTheHostHasIt(tensor));
    return tensors;
}

class FrugalHost final : public Backend {
public:
    explicit FrugalHost(std::shared_ptr<Backend> host) : Backend(host->info(), nullptr), m_real(std::move(host))
    {
        limitMemory(mostFrugalBytes);
    }

    std::shared_ptr<Buffer> upload(const Data& data) override { return borrowed(m_real->upload(data)); }
    std::vector<Data> download(std::span<const Tensor> tensors) override
    {
        return m_real->download(asTheHostHasThem(tensors));
    }
    std::vector<Statistics> statistics(std::span<const Tensor> tensors) override
    {
        return m_real->statistics(asTheHostHasThem(tensors));
    }
    std::vector<std::int64_t> histogram(const Tensor& tensor, double low, double high, int bins) override
    {
        return m_real->histogram(asTheHostHasIt(tensor), low, high, bins);
    }
    void beginInterval(std::int64_t /*tag*/, bool /*timed*/) override {}
    void endInterval() override {}
    std::vector<Interval> takeIntervals() override { return {}; }

protected:
    Tensor compute(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result) override
    {
        const auto made = m_real->runIn(Precision::Full, kernel, asTheHostHasThem(inputs), result);
        return {borrowed(made.buffer()), made.type(), made.strides(), made.offset()};
    }

private:
    std::shared_ptr<Buffer> borrowed(std::shared_ptr<Buffer> real)
    {
        return std::make_shared<LentBuffer>(shared_from_this(), std::move(real));
    }

    std::shared_ptr<Backend> m_real;
};

} // namespace

std::shared_ptr<Backend> makeFrugalHost(std::shared_ptr<Backend> host)
{
    return std::make_shared<FrugalHost>(std::move(host));
}

} // namespace tensorscope
