#include "app/script/FileBridge.h"

#include "app/desktop/PictureFile.h"
#include "app/desktop/Strings.h"
#include "core/debug/Inputs.h"
#include "core/formats/Candle.h"
#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/formats/Safetensors.h"
#include "core/formats/Text.h"
#include "core/formats/Weights.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "core/inputs/Picture.h"
#include "core/session/Analysis.h"
#include "core/text/Tokenizer.h"

#include <QFileInfo>
#include <fmt/ranges.h>

#include <ranges>

namespace tensorscope::script {

namespace {

QByteArray contentsOf(const QString& file)
{
    QFile source(file);
    if (!QFileInfo(file).isFile() || !source.open(QIODevice::ReadOnly))
        fail("{}: cannot read it: {}", file.toStdString(),
            source.exists() ? source.errorString().toStdString() : "there is no such file");
    return source.readAll();
}

std::map<std::string, Traced> namedTensors(const QJSValue& list)
{
    std::map<std::string, Traced> tensors;
    for (const auto& pair : itemsOf(list))
        tensors[pair.property(0).toString().toStdString()] = Context::unwrap<Traced>(pair.property(1));
    return tensors;
}

Data pictureData(const QString& file, const QJSValue& wanted)
{
    const auto picture = readPicture(file);
    const auto shape = wanted.isUndefined() ? Shape{1, picture.allGray() ? 1 : 3, picture.height(), picture.width()}
                                            : integersOf(wanted);
    if (!canBePicture(shape) || elementCount(shape) > (1 << 28))
        fail("{}: a picture cannot become a tensor of {}", file.toStdString(), shapeText(shape));
    const Model plain;
    const auto settings = completeSettings({.normalise = "unit"}, plain, {}, shape);
    return convertPicture(fittedPixels(picture, fitOf(settings, shape)), settings, plain, shape).data;
}

/// A tensor's name, a layer's, or a group's path with dots or slashes.
ValueId valueCalled(const Model& model, const QString& name)
{
    const auto& graph = model.graph;
    if (const auto value = graph.findValue(name.toStdString()); value != noValue)
        return value;
    const Outline outline(graph);
    if (const auto entry = entryNamed(graph, outline, name.toStdString());
        entry != noEntry && outline[entry].value != noValue)
        return outline[entry].value;
    std::vector<std::string> alike;
    for (const auto id : outline[Outline::root].children | std::views::take(12))
        alike.push_back(outline[id].label);
    fail("{} has no tensor, layer or group called {}; it begins with {}", model.name, name.toStdString(),
        fmt::join(alike, ", "));
}

const Model& modelOf(const QJSValue& handle)
{
    // The handle holds the program too.
    return Context::unwrap<std::shared_ptr<Program>>(handle)->model();
}

const Tokenizer& tokenizerOf(const Model& model)
{
    if (!model.tokenizer)
        fail("{} has no tokenizer in it or beside it", model.name);
    return model.tokenizer->get();
}

TokenIds tokenIdsOf(const QJSValue& list, const Tokenizer& tokenizer)
{
    const auto ids = integersOf(list);
    for (const auto id : ids) {
        if (id < 0)
            fail("{} is no token's id, which is from 0 to {}", id, tokenizer.size() - 1);
    }
    return {ids.begin(), ids.end()};
}

} // namespace

QJSValue FileBridge::wrapNamed(std::span<const NamedArray> arrays)
{
    m_context.locate({});
    QJSValueList pairs;
    for (const auto& [name, data] : arrays) {
        const auto leaf = m_context.leafOf(data, Origin::Kind::Variable);
        leaf.source.origin->label = name;
        pairs.push_back(arrayOf(m_context.engine, QJSValueList{toQt(name), Handle::wrap(m_context.engine, leaf)}));
    }
    return arrayOf(m_context.engine, pairs);
}

QJSValue FileBridge::load(const QString& file, const QJSValue& shape, const QString& at)
{
    return m_context.guarded([&] {
        const auto found = source(file);
        const auto path = toPath(found);
        const auto extension = extensionOf(path);
        if (!QFileInfo::exists(found))
            fail("{}: there is no such file or folder beside the script", file.toStdString());
        if (QFileInfo(found).isDir() || extension == ".json")
            return wrapNamed(readCandle(path));
        if (extension == ".npz" || extension == ".safetensors")
            return wrapNamed(extension == ".npz" ? readNpz(path) : readSafetensors(path));
        if (extension == ".onnx")
            fail("{}: a model is opened with loadModel()", file.toStdString());
        const auto bytes = extension == ".npy" ? contentsOf(found) : QByteArray();
        const auto data = extension == ".npy" ? parseNpy(std::as_bytes(std::span(bytes)), file.toStdString())
                                              : pictureData(found, shape);
        m_context.locate(at);
        return m_context.wrap(m_context.leafOf(data, Origin::Kind::Variable));
    });
}

QString FileBridge::source(const QString& file)
{
    auto found = m_context.sandbox().toOpen(file);
    m_read.insert(toPath(found));
    return found;
}

std::optional<Destination> FileBridge::target(const QString& file, bool overwrite)
{
    const auto path = m_context.sandbox().toWrite(file);
    const bool isFree = overwrite || m_context.request.overwrites || m_written.contains(path);
    // What a script saves may change with each edit, so its earlier saves are told by who wrote them.
    const auto isOurs = [](const ModelFile& existing) {
        return existing.model && (holdsOnlyWeights(*existing.model) || existing.model->producer == "Tensorscope");
    };
    Destination destination(
        path, isFree ? nullptr : guardOf({.models = {m_read.begin(), m_read.end()}}, "with {overwrite: true}", isOurs));
    destination.expectWritable();
    m_written.insert(path);
    if (m_context.request.writes)
        return destination;
    m_context.say(ConsoleLine::Kind::Warning, file + " is written when you press Run.");
    return std::nullopt;
}

void FileBridge::save(const QString& file, const QJSValue& tensors, bool overwrite)
{
    m_context.guarded([&] {
        std::vector<NamedArray> arrays;
        for (const auto& [name, traced] : namedTensors(tensors))
            arrays.push_back({name, traced.tensor.toData()});
        const auto extension = extensionOf(toPath(file));
        if (extension != ".npz" && extension != ".safetensors" && (extension != ".npy" || arrays.size() != 1))
            fail("{}: one tensor is saved as .npy, and several as .npz, .safetensors or .onnx", file.toStdString());
        if (const auto path = target(file, overwrite); path && extension == ".npy")
            writeNpy(*path, arrays.front().data);
        else if (path)
            (extension == ".npz" ? writeNpz : writeSafetensors)(*path, arrays);
        return QJSValue();
    });
}

void FileBridge::saveOnnx(const QString& file, const QJSValue& outputs, const QJSValue& inputs, bool overwrite)
{
    m_context.guarded([&] {
        if (extensionOf(toPath(file)) != ".onnx")
            fail("{}: a trace is saved as .onnx", file.toStdString());
        const auto model = onnxOfTrace(
            namedTensors(outputs), inputs.isUndefined() ? std::nullopt : std::optional(namedTensors(inputs)));
        if (const auto path = target(file, overwrite))
            writeOnnx(*path, model);
        return QJSValue();
    });
}

QJSValue FileBridge::module(const QString& file)
{
    return m_context.guarded([&] {
        if (!QStringList{"js", "mjs"}.contains(QFileInfo(file).suffix().toLower()))
            fail("{}: only candle.js and .js files beside the script can be imported", file.toStdString());
        const auto bytes = contentsOf(m_context.sandbox().toRead(file));
        const auto first = m_context.assignments.size();
        const auto body = rewritten(toQt(decodeText(std::as_bytes(std::span(bytes)))), m_context.assignments);
        for (auto& assignment : std::span(m_context.assignments).subspan(first))
            assignment.line = 0;
        auto function = m_context.engine.evaluate("(function (__exports, __import, __named) {" + body + "})", file);
        if (function.isError())
            fail("{}, line {}: {}", file.toStdString(), function.property("lineNumber").toInt(),
                function.toString().toStdString());
        function.setProperty("assignments", static_cast<int>(m_context.assignments.size()));
        return function;
    });
}

QJSValue FileBridge::loadModel(const QString& file)
{
    return m_context.guarded([&] {
        const auto program = m_context.host.program(source(file), m_context.backend());
        const auto& graph = program->graph();
        const auto namesOf = [&](const std::vector<ValueId>& ids) {
            QVariantList names;
            for (const auto id : ids)
                names.push_back(toQt(graph.value(id).name));
            return names;
        };
        QVariantList layers;
        for (const auto& layer : graph.layers) {
            if (!layer.isConstant)
                layers.push_back(toQt(layer.name));
        }
        QVariantMap metadata;
        for (const auto& [key, value] : program->model().metadata)
            metadata[toQt(key)] = toQt(value);
        auto about = m_context.engine.toScriptValue(QVariantMap{
            {"name", QFileInfo(toQt(program->model().name)).completeBaseName()}, {"inputs", namesOf(graph.inputs)},
            {"outputs", namesOf(graph.outputs)}, {"layers", layers}, {"metadata", metadata}});
        about.setProperty("handle", Handle::wrap(m_context.engine, program));
        return about;
    });
}

QJSValue FileBridge::call(const QJSValue& model, const QString& name, const QJSValue& feeds, const QString& at)
{
    return m_context.guarded([&] {
        const auto program = Context::unwrap<std::shared_ptr<Program>>(model);
        std::map<ValueId, Traced> given;
        for (const auto& [key, traced] : namedTensors(feeds)) {
            const auto id = valueCalled(program->model(), toQt(key));
            const auto& value = program->graph().value(id);
            if (std::ranges::count(program->graph().inputs, id) > 0)
                checkShape(value, traced.tensor.shape());
            if (value.dtype && *value.dtype != traced.tensor.dtype())
                fail("{} must be {}, not {}; use cast()", value.name, nameOf(*value.dtype),
                    nameOf(traced.tensor.dtype()));
            given[id] = traced;
        }
        m_context.locate(at);
        const auto called = m_context.tracer.call(program, given);
        called.origin->label = name.toStdString();
        called.run->cancelWhen([this] { return m_context.engine.isInterrupted(); });
        return Handle::wrap(m_context.engine, called);
    });
}

QJSValue FileBridge::tensorOf(const QJSValue& call, const QString& name, const QString& at)
{
    return m_context.guarded([&] {
        m_context.locate(at);
        const auto called = Context::unwrap<ModelCall>(call);
        return m_context.wrap(Tracer::tensorOf(called, valueCalled(*called.origin->model, name)));
    });
}

QJSValue FileBridge::weight(const QJSValue& model, const QString& name, const QString& at)
{
    return m_context.guarded([&] {
        const auto& graph = modelOf(model).graph;
        const auto id = graph.findValue(name.toStdString());
        if (id == noValue || !graph.value(id).constant) {
            std::vector<std::string> names;
            for (const auto& value : graph.values) {
                if (value.constant)
                    names.push_back(value.name);
            }
            fail("{} has no weight called {}; it has {}", modelOf(model).name, name.toStdString(), firstFew(names));
        }
        m_context.locate(at);
        return m_context.wrap(m_context.leafOf(graph.value(id).constant->load(), Origin::Kind::Variable));
    });
}

QJSValue FileBridge::encode(const QJSValue& model, const QString& text, bool addsSpecial, const QString& at)
{
    return m_context.guarded([&] {
        const auto ids = tokenizerOf(modelOf(model)).encode(text.toStdString(), addsSpecial);
        m_context.locate(at);
        return m_context.wrap(m_context.leafOf(Data::of(ids, {1, std::ssize(ids)}), Origin::Kind::Variable));
    });
}

QJSValue FileBridge::decode(const QJSValue& model, const QJSValue& ids)
{
    return m_context.guarded([&] {
        const auto& tokenizer = tokenizerOf(modelOf(model));
        return QJSValue(toQt(tokenizer.decode(tokenIdsOf(ids, tokenizer))));
    });
}

QJSValue FileBridge::tokens(const QJSValue& model, const QJSValue& ids)
{
    return m_context.guarded([&] {
        const auto& tokenizer = tokenizerOf(modelOf(model));
        QStringList labels;
        for (const auto id : tokenIdsOf(ids, tokenizer))
            labels.push_back(toQt(tokenLabel(tokenizer.textOf(id))));
        return arrayOf(m_context.engine, labels);
    });
}

} // namespace tensorscope::script
