#include "app/script/GradientBridge.h"

#include "app/script/TensorBridge.h"
#include "core/tensor/Operations.h"
#include "core/train/Optimiser.h"

namespace tensorscope::script {

/// A backward pass, with what it started from.
struct Pass {
    Traced of;
    Gradients gradients;
};

using SharedPass = std::shared_ptr<const Pass>;

QJSValue GradientBridge::require(const QJSValue& handle, const QString& at)
{
    return m_context.guarded([&] {
        m_context.locate(at);
        return m_context.wrap(m_context.tracer.requiringGradient(Context::unwrap<Traced>(handle)));
    });
}

QJSValue GradientBridge::detach(const QJSValue& handle, const QString& at)
{
    return m_context.guarded([&] {
        m_context.locate(at);
        return m_context.wrap(m_context.tracer.detached(Context::unwrap<Traced>(handle)));
    });
}

QJSValue GradientBridge::backward(const QJSValue& handle, bool isLoss)
{
    return m_context.guarded([&] {
        const auto y = Context::unwrap<Traced>(handle);
        const auto pass = std::make_shared<const Pass>(Pass{y, tensorscope::backward(y.tensor)});
        if (isLoss)
            m_context.loss = y.source;
        return Handle::wrap(m_context.engine, pass);
    });
}

QJSValue GradientBridge::reaches(const QJSValue& pass, const QJSValue& handle)
{
    return m_context.guarded([&] {
        return QJSValue(Context::unwrap<SharedPass>(pass)->gradients.reach(Context::unwrap<Traced>(handle).tensor));
    });
}

QJSValue GradientBridge::wrt(const QJSValue& pass, const QJSValue& handle, const QString& at)
{
    return m_context.guarded([&] {
        m_context.locate(at);
        const auto x = Context::unwrap<Traced>(handle);
        expectFloating(x.tensor.dtype());
        if (!x.tensor.node())
            fail("this tensor has no gradient; call requiresGrad() on it before computing with it");
        const auto& [y, gradients] = *Context::unwrap<SharedPass>(pass);
        return m_context.wrap(m_context.tracer.gradient(gradients, y, x));
    });
}

QJSValue GradientBridge::probe(const QJSValue& handle)
{
    return m_context.guarded([&] {
        m_context.locate({});
        return m_context.wrap(
            m_context.tracer.leaf(fullLike(Context::unwrap<Traced>(handle).tensor, 1), Origin::Kind::Constant));
    });
}

int GradientBridge::keep(const QJSValue& function)
{
    m_rules.push_back(function);
    return static_cast<int>(m_rules.size()) - 1;
}

QJSValue GradientBridge::withRule(const QString& name, const QJSValue& inputs, const QJSValue& result,
    const QJSValue& rule, const QJSValue& probe, const QJSValue& gradients, const QString& at)
{
    return m_context.guarded([&] {
        const auto callsScript = [this, index = rule.toInt()](std::span<const Tensor> given, std::size_t slot,
                                     const Tensor& y, const Tensor& upstream) {
            m_context.locate({});
            const auto plain = [&](const Tensor& tensor) {
                return m_context.tracer.leaf(tensor, Origin::Kind::Constant);
            };
            std::vector<Traced> arguments;
            std::ranges::transform(given, std::back_inserter(arguments), plain);
            const auto answer = m_context.callBack(m_rules.value(index),
                {m_context.wrap(plain(upstream)), m_context.wrap(plain(y)), m_context.wrapAll(arguments)});
            return Context::unwrapAll(answer).at(slot).tensor;
        };
        const auto arguments = Context::unwrapAll(inputs);
        const auto y = Context::unwrap<Traced>(result);
        Passage use;
        std::ranges::transform(arguments, std::back_inserter(use.from), &Traced::source);
        use.from.insert(use.from.end(), {y.source, Context::unwrap<Traced>(probe).source});
        std::ranges::transform(Context::unwrapAll(gradients), std::back_inserter(use.to), &Traced::source);
        m_context.locate(at);
        return m_context.wrap(m_context.tracer.withOwnRule(
            name.toStdString(), arguments, y, std::make_shared<OwnRule>(callsScript), use));
    });
}

QJSValue GradientBridge::optimiser()
{
    return Handle::wrap(m_context.engine, std::make_shared<Optimiser>(OptimiserOptions()));
}

QJSValue GradientBridge::step(const QJSValue& optimiser, bool isAdam, double rate, double momentum,
    const QJSValue& pass, const QJSValue& parameters)
{
    return m_context.guarded([&] {
        auto& method = *Context::unwrap<std::shared_ptr<Optimiser>>(optimiser);
        method.setOptions({isAdam ? OptimiserOptions::Method::Adam : OptimiserOptions::Method::Sgd, rate, momentum});
        const auto& [y, gradients] = *Context::unwrap<SharedPass>(pass);
        auto weights = Context::unwrapAll(parameters);
        for (ValueId id = 0; id < std::ssize(weights); ++id) {
            auto& weight = weights[id];
            if (!gradients.reach(weight.tensor) && y.source.origin->differentiated < weight.source.origin->born)
                continue;
            const auto gradient = m_context.tracer.gradient(gradients, y, weight).tensor;
            weight = renewed(m_context, weight, method.step(id, weight.tensor.detached(), gradient));
        }
        m_context.locate({});
        return m_context.wrapAll(weights);
    });
}

} // namespace tensorscope::script
