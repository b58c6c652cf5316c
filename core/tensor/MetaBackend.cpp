#include "core/tensor/MetaBackend.h"

namespace tensorscope {
namespace {

class MetaBackend final : public Backend {
public:
    explicit MetaBackend(std::shared_ptr<Backend> host)
        : Backend({"meta", "Shapes only", DeviceKind::Meta}, std::move(host))
    {
    }

    std::shared_ptr<Buffer> upload(const Data& data) override
    {
        return std::make_shared<Buffer>(shared_from_this(), data.byteCount());
    }
    std::vector<Data> download(std::span<const Tensor> tensors) override
    {
        std::vector<Data> empties;
        for (const auto& tensor : tensors) {
            if (tensor.size() > 0)
                throw ValuesUnknown();
            empties.emplace_back(tensor.dtype(), tensor.shape());
        }
        return empties;
    }
    std::vector<Statistics> statistics(std::span<const Tensor> /*tensors*/) override { throw ValuesUnknown(); }
    std::vector<std::int64_t> histogram(
        const Tensor& /*tensor*/, double /*low*/, double /*high*/, int /*bins*/) override
    {
        throw ValuesUnknown();
    }
    void beginInterval(std::int64_t /*tag*/, bool /*timed*/) override {}
    void endInterval() override {}
    std::vector<Interval> takeIntervals() override { return {}; }

protected:
    Tensor compute(const Kernel& /*kernel*/, std::span<const Tensor> /*inputs*/, const TensorType& result) override
    {
        return placeholder(result, *this);
    }
};

} // namespace

std::shared_ptr<Backend> makeMetaBackend(std::shared_ptr<Backend> host)
{
    return std::make_shared<MetaBackend>(std::move(host));
}

Tensor placeholder(const TensorType& type, Backend& meta)
{
    if (meta.info().kind != DeviceKind::Meta)
        fail("only the meta backend holds tensors without values");
    return {std::make_shared<Buffer>(meta.shared_from_this(), type.byteCount()), type};
}

} // namespace tensorscope
