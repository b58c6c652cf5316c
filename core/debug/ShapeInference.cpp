#include "core/debug/ShapeInference.h"

#include "core/debug/Stopwatch.h"
#include "core/graph/Edits.h"
#include "core/tensor/Backend.h"
#include "core/tensor/MetaBackend.h"

#include <set>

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

/// Has a host compute for it, but holds no more than shape arithmetic needs: past that it throws OverLimit. A file of a
/// hundred bytes can ask for a range of billions, and merely opening it must not make one.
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

/// Dozens of times what 50,000 layers take.
constexpr double longestInferenceMilliseconds = 20'000;

/// The weights in a layer's subgraphs. It also notes the operators in them that Tensorscope lacks.
std::int64_t parametersInBodies(const Layer& layer, const Registry& registry, std::set<std::string>& unsupported)
{
    std::int64_t parameters = 0;
    for (const auto& name : layer.bodyNames()) {
        const auto& body = *layer.body(name);
        for (ValueId id = 0; id < std::ssize(body.values); ++id)
            parameters += isParameter(body, id) ? elementCount(body.value(id).constant->shape) : 0;
        for (const auto& inner : body.layers) {
            if (!inner.isConstant && registry.find(inner) == nullptr)
                unsupported.insert(operatorName(inner));
            parameters += parametersInBodies(inner, registry, unsupported);
        }
    }
    return parameters;
}

} // namespace

bool isParameter(const Graph& graph, ValueId value)
{
    const auto& constant = graph.value(value).constant;
    // One-byte integers are quantised weights.
    return constant && !constant->shape.empty() && !belongsToEdit(graph.value(value))
        && (isFloating(constant->dtype) || constant->dtype == DType::Int8 || constant->dtype == DType::UInt8);
}

ShapeInference inferShapes(const std::shared_ptr<const Model>& model, const std::shared_ptr<const Registry>& registry,
    const std::shared_ptr<Backend>& host, const InputShapes& shapes)
{
    const auto& graph = model->graph;
    const auto program =
        std::make_shared<Program>(model, registry, makeMetaBackend(std::make_shared<FrugalHost>(host)));
    Feeds feeds;
    for (const auto& [id, shape] : shapes)
        feeds[id] = placeholder({graph.value(id).dtype.value_or(DType::Float32), shape}, program->backend());
    Run run(program, feeds);
    const Stopwatch stopwatch;
    const auto isLate = [&] { return stopwatch.milliseconds() > longestInferenceMilliseconds; };
    run.cancelWhen(isLate);
    run.advance([&](LayerId /*next*/) { return isLate(); });

    ShapeInference result{.record = run.record()};
    std::erase_if(
        result.record.failures, [](const Failure& failure) { return failure.kind == Failure::Kind::NeedsValues; });
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        const auto& value = graph.value(id);
        if (value.constant && !result.record.values[id].type)
            result.record.values.edit(id).type = {value.constant->dtype, value.constant->shape};
        const bool isAlias = value.producer != noLayer && !graph.layer(value.producer).reads().empty();
        if (isParameter(graph, id) && !isAlias)
            result.parameters += elementCount(value.constant->shape);
    }
    std::set<std::string> unsupported;
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        const auto& layer = graph.layer(id);
        auto& parameters = result.layerParameters.emplace_back();
        result.lacksOperator.push_back(!layer.isConstant && program->operatorOf(id) == nullptr);
        if (layer.isConstant)
            continue;
        parameters = parametersInBodies(layer, *registry, unsupported);
        result.parameters += parameters;
        for (const auto input : layer.reads())
            parameters += isParameter(graph, input) ? elementCount(graph.value(input).constant->shape) : 0;
        result.flops += result.record.layers[id].flops;
        if (result.lacksOperator.back())
            unsupported.insert(operatorName(layer));
    }
    result.unsupported.assign(unsupported.begin(), unsupported.end());
    return result;
}

} // namespace tensorscope
