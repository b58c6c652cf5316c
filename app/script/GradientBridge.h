#pragma once

#include "app/script/Context.h"

namespace tensorscope::script {

/// What the prelude needs for gradients and optimisers. Handles and `at` are as for TensorBridge.
class GradientBridge : public QObject {
    Q_OBJECT

public:
    explicit GradientBridge(Context& context) : m_context(context) {}

    Q_INVOKABLE QJSValue require(const QJSValue& handle, const QString& at);
    Q_INVOKABLE QJSValue detach(const QJSValue& handle, const QString& at);
    /// Gives a handle to a backward pass. `isLoss` makes it the one that the window shows.
    Q_INVOKABLE QJSValue backward(const QJSValue& handle, bool isLoss);
    /// Whether a pass has given a tensor any gradient.
    Q_INVOKABLE QJSValue reaches(const QJSValue& pass, const QJSValue& handle);
    Q_INVOKABLE QJSValue wrt(const QJSValue& pass, const QJSValue& handle, const QString& at);

    /// Ones of a tensor's type, to try a rule on.
    Q_INVOKABLE QJSValue probe(const QJSValue& handle);
    /// `rule` is the number that keep() gave for it; `gradients` are what it gave for `probe`.
    Q_INVOKABLE QJSValue withRule(const QString& name, const QJSValue& inputs, const QJSValue& result,
        const QJSValue& rule, const QJSValue& probe, const QJSValue& gradients, const QString& at);

    Q_INVOKABLE QJSValue optimiser();
    /// Gives the parameters' next values.
    Q_INVOKABLE QJSValue step(const QJSValue& optimiser, bool isAdam, double rate, double momentum,
        const QJSValue& pass, const QJSValue& parameters);

    /// Keeps a rule for as long as the script, as a function must not be freed from within the collector.
    Q_INVOKABLE int keep(const QJSValue& function);

private:
    Context& m_context;
    QJSValueList m_rules;
};

} // namespace tensorscope::script
