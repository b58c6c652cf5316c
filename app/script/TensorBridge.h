#pragma once

#include "app/script/Context.h"
#include "core/tensor/Random.h"

namespace tensorscope::script {

/// What the prelude needs to make tensors, compute with them and read them. A tensor is a handle, and `at` is a stack
/// trace, or empty.
class TensorBridge : public QObject {
    Q_OBJECT

public:
    explicit TensorBridge(Context& context) : m_context(context) {}

    /// `values` are doubles: one for each element, or one for all.
    Q_INVOKABLE QJSValue create(
        const QByteArray& values, const QJSValue& shape, const QString& dtype, const QString& at);
    /// Standard normal or uniform values, from the script's generator unless `seed` is a number.
    Q_INVOKABLE QJSValue random(
        bool normal, const QJSValue& shape, const QString& dtype, const QJSValue& seed, const QString& at);
    Q_INVOKABLE void seed(double seed) { m_random = generatorOf(seed); }
    Q_INVOKABLE double uniform() { return m_random.uniform(); }
    /// New values for a tensor, as a leaf that is like it in all else.
    Q_INVOKABLE QJSValue renew(const QJSValue& handle, const QJSValue& values);
    /// The same values as a leaf that a graph stores.
    Q_INVOKABLE QJSValue asWeight(const QJSValue& handle, bool isLearnt);

    /// An input is a handle, null, a number of the first tensor's type, or a list of integers. `op` may begin with a
    /// vocabulary and a dot. Gives a list of handles.
    Q_INVOKABLE QJSValue apply(const QString& op, const QJSValue& inputs, const QJSValue& attributes, int outputs,
        int version, const QString& at);
    /// One of PyTorch's operators, with its arguments by name, and its tensors in the order of its schema.
    Q_INVOKABLE QJSValue applyAten(const QString& op, const QJSValue& arguments, int outputs, const QString& at);
    /// Notes that the script did not write the cast that made a tensor.
    Q_INVOKABLE void imply(const QJSValue& handle);
    Q_INVOKABLE QJSValue to(const QJSValue& handle, const QString& backend);

    /// [dtype, backend, requires a gradient, sizes…].
    Q_INVOKABLE QJSValue describe(const QJSValue& handle);
    /// An ArrayBuffer of doubles.
    Q_INVOKABLE QJSValue values(const QJSValue& handle);

    /// Notes that a tensor has been given to one of the context's assignments, or to a name.
    Q_INVOKABLE void assigned(const QJSValue& handle, int assignment);
    Q_INVOKABLE QString assignedName(int assignment) const { return m_context.assignments.at(assignment).name; }
    Q_INVOKABLE void name(const QJSValue& handle, const QString& name, bool isLabel);
    Q_INVOKABLE void enter(const QString& scope) { m_context.tracer.enter(scope.toStdString()); }
    Q_INVOKABLE void leave() { m_context.tracer.leave(); }
    Q_INVOKABLE void show(const QJSValue& handles);

private:
    static Random generatorOf(double seed) { return Random(std::bit_cast<std::uint64_t>(seed + 0.0)); }
    /// Fails before anything is allocated if there is no room.
    TensorType typeOf(const QJSValue& shape, const QString& dtype);
    std::vector<Traced> operandsOf(const QJSValue& inputs);

    Context& m_context;
    Random m_random{0};
};

/// New values as a leaf of the old one's kind, and under its name.
Traced renewed(Context& context, const Traced& old, const Tensor& values);

} // namespace tensorscope::script
