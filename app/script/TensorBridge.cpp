#include "app/script/TensorBridge.h"

#include "app/desktop/Strings.h"
#include "app/script/Attributes.h"
#include "core/tensor/Operations.h"

#include <QJSValueIterator>

#include <algorithm>

namespace tensorscope::script {

TensorType TensorBridge::typeOf(const QJSValue& shape, const QString& dtype)
{
    const auto named = dtypeNamed(dtype.toStdString());
    if (!named)
        fail("there is no type {}; use float32, float64, float16, int32, int64, uint8, bool or the like",
            dtype.toStdString());
    TensorType type{*named, integersOf(shape)};
    m_context.backend().expectRoomFor(type);
    return type;
}

QJSValue TensorBridge::create(const QByteArray& values, const QJSValue& shape, const QString& dtype, const QString& at)
{
    return m_context.guarded([&] {
        m_context.locate(at);
        const auto type = typeOf(shape, dtype);
        const bool isUniform = values.size() == sizeof(double);
        const auto data =
            Data::fromBytes(DType::Float64, isUniform ? Shape() : type.shape, std::as_bytes(std::span(values)));
        const auto tensor = Tensor::from(data.converted(type.dtype), m_context.backend());
        return m_context.wrap(
            m_context.tracer.leaf(contiguous(broadcastTo(tensor, type.shape)), Origin::Kind::Variable));
    });
}

QJSValue TensorBridge::random(
    bool normal, const QJSValue& shape, const QString& dtype, const QJSValue& seed, const QString& at)
{
    return m_context.guarded([&] {
        m_context.locate(at);
        const auto type = typeOf(shape, dtype);
        auto own = generatorOf(seed.toNumber());
        auto& generator = seed.isNumber() ? own : m_random;
        Data data(DType::Float32, type.shape);
        for (auto& value : data.writableValues<float>())
            value = static_cast<float>(normal ? generator.normal() : generator.uniform() * (1 - 0x1p-24));
        return m_context.wrap(m_context.leafOf(data.converted(type.dtype), Origin::Kind::Variable));
    });
}

Traced renewed(Context& context, const Traced& old, const Tensor& values)
{
    context.locate({});
    const auto& origin = *old.source.origin;
    const auto plain = cast(values.detached(), old.tensor.dtype()).to(old.tensor.backend());
    auto result = context.tracer.leaf(
        old.tensor.node() ? plain.requiringGradient() : plain, origin.isLeaf() ? origin.kind : Origin::Kind::Variable);
    if (const auto name = origin.names.find(old.source.output); name != origin.names.end())
        result.source.origin->names[0] = name->second;
    result.source.origin->lines = origin.lines;
    for (const auto line : origin.lines) {
        if (auto& latest = context.latestOnLine[line]; latest.first == old.source)
            latest = {result.source, values.type()};
    }
    return result;
}

QJSValue TensorBridge::renew(const QJSValue& handle, const QJSValue& values)
{
    return m_context.guarded([&] {
        return m_context.wrap(
            renewed(m_context, Context::unwrap<Traced>(handle), Context::unwrap<Traced>(values).tensor));
    });
}

QJSValue TensorBridge::asWeight(const QJSValue& handle, bool isLearnt)
{
    return m_context.guarded([&] {
        m_context.locate({});
        const auto tensor = Context::unwrap<Traced>(handle).tensor.detached();
        return m_context.wrap(isLearnt ? m_context.tracer.leaf(tensor.requiringGradient(), Origin::Kind::Weight)
                                       : m_context.tracer.leaf(tensor, Origin::Kind::Constant));
    });
}

std::vector<Traced> TensorBridge::operandsOf(const QJSValue& inputs)
{
    const auto items = itemsOf(inputs);
    std::vector<Traced> operands;
    Tensor like;
    for (const auto& item : items) {
        const auto& operand = operands.emplace_back(Handle::isOne(item) ? Context::unwrap<Traced>(item) : Traced());
        if (operand.tensor && (!like || like.dtype() == DType::Bool))
            like = operand.tensor;
    }
    auto& backend = like ? like.backend() : m_context.backend();
    const auto dtype = like && like.dtype() != DType::Bool ? like.dtype() : DType::Float32;
    for (qsizetype i = 0; i < items.size(); ++i) {
        const auto& item = items[i];
        if (item.isNumber() || item.isArray()) {
            const auto data = item.isNumber() ? Data::scalar(item.toNumber(), dtype) : Data::of(integersOf(item));
            operands[i] = m_context.tracer.leaf(Tensor::constant(data, backend), Origin::Kind::Constant);
        } else if (!item.isNull() && !item.isUndefined()) {
            operands[i] = Context::unwrap<Traced>(item);
        }
    }
    return operands;
}

QJSValue TensorBridge::apply(
    const QString& op, const QJSValue& inputs, const QJSValue& attributes, int outputs, int version, const QString& at)
{
    return m_context.guarded([&] {
        constexpr int mostOutputs = 65536;
        m_context.locate(at);
        if (outputs < 1 || outputs > mostOutputs)
            fail("an operator gives from 1 to {} outputs", mostOutputs);
        auto layer = layerNamed(op.toStdString(), version);
        layer.outputs.resize(outputs);
        layer.attributes = attributesOf(attributes);
        expectAsSpecified(layer, inputs.property("length").toInt());
        return m_context.wrapAll(m_context.tracer.apply(std::move(layer), operandsOf(inputs), m_context.backend()));
    });
}

QJSValue TensorBridge::applyAten(const QString& op, const QJSValue& arguments, int outputs, const QString& at)
{
    return m_context.guarded([&] {
        m_context.locate(at);
        Layer layer{.vocabulary = "aten", .op = op.toStdString(), .version = 1};
        layer.outputs.resize(outputs);
        std::vector<Traced> operands;
        auto settings = m_context.engine.newObject();
        for (QJSValueIterator argument(arguments); argument.next();) {
            const auto value = argument.value();
            const auto items = value.isArray() ? itemsOf(value) : QJSValueList{value};
            if (std::ranges::none_of(items, Handle::isOne)) {
                settings.setProperty(argument.name(), !value.isBool() ? value : value.toBool() ? "True" : "False");
                continue;
            }
            for (const auto& item : items) {
                layer.parameters.push_back(argument.name().toStdString());
                operands.push_back(item.isNull() ? Traced() : Context::unwrap<Traced>(item));
            }
        }
        layer.attributes = attributesOf(settings);
        return m_context.wrapAll(m_context.tracer.apply(std::move(layer), operands, m_context.backend()));
    });
}

void TensorBridge::imply(const QJSValue& handle)
{
    m_context.guarded([&] {
        const auto [tensor, source] = Context::unwrap<Traced>(handle);
        source.origin->impliedType = tensor.dtype();
        return QJSValue();
    });
}

QJSValue TensorBridge::to(const QJSValue& handle, const QString& backend)
{
    return m_context.guarded([&] {
        m_context.locate({});
        const auto [tensor, source] = Context::unwrap<Traced>(handle);
        return m_context.wrap({tensor.to(m_context.host.backend(backend.toStdString())), source});
    });
}

QJSValue TensorBridge::describe(const QJSValue& handle)
{
    return m_context.guarded([&] {
        const auto tensor = Context::unwrap<Traced>(handle).tensor;
        auto facts = m_context.engine.newArray();
        facts.setProperty(0, toQt(nameOf(tensor.dtype())));
        facts.setProperty(1, toQt(familyOf(tensor.backend().info())));
        facts.setProperty(2, tensor.node() != nullptr);
        for (quint32 axis = 0; axis < tensor.rank(); ++axis)
            facts.setProperty(3 + axis, static_cast<double>(tensor.size(axis)));
        return facts;
    });
}

QJSValue TensorBridge::values(const QJSValue& handle)
{
    return m_context.guarded([&] {
        constexpr std::int64_t mostElements = 1 << 26;
        const auto tensor = Context::unwrap<Traced>(handle).tensor;
        if (tensor.size() > mostElements)
            fail("a tensor of {} is too large to read as JavaScript's numbers; the limit is {} elements",
                shapeText(tensor.shape()), mostElements);
        const auto data = tensor.toData().converted(DType::Float64);
        return m_context.engine.toScriptValue(
            QByteArray(reinterpret_cast<const char*>(data.bytes().data()), static_cast<qsizetype>(data.byteCount())));
    });
}

void TensorBridge::assigned(const QJSValue& handle, int assignment)
{
    m_context.guarded([&] {
        const auto [tensor, source] = Context::unwrap<Traced>(handle);
        const auto& [name, line] = m_context.assignments.at(assignment);
        // A call's result takes the caller's name for it, but a mere second name changes nothing.
        if (!source.origin->names.contains(source.output) || std::ranges::count(source.origin->lines, line) > 0)
            source.origin->names[source.output] = name.toStdString();
        if (m_context.request.wantsGraph && line > 0 && !source.origin->lines.empty())
            m_context.latestOnLine[line] = {source, tensor.type()};
        return QJSValue();
    });
}

void TensorBridge::name(const QJSValue& handle, const QString& name, bool isLabel)
{
    m_context.guarded([&] {
        const auto source = Context::unwrap<Traced>(handle).source;
        (isLabel ? source.origin->label : source.origin->names[source.output]) = name.toStdString();
        return QJSValue();
    });
}

void TensorBridge::show(const QJSValue& handles)
{
    m_context.guarded([&] {
        m_context.shown.clear();
        for (const auto& traced : Context::unwrapAll(handles))
            m_context.shown.push_back(traced.source);
        return QJSValue();
    });
}

} // namespace tensorscope::script
