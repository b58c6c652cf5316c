#include "core/session/Recording.h"

#include "app/desktop/Strings.h"
#include "app/session/Naming.h"
#include "core/formats/Files.h"
#include "core/session/JsonFields.h"
#include "core/system/DeferredSignals.h"
#include "gpu/Devices.h"

#include <QDirIterator>
#include <QJsonDocument>

#include <algorithm>
#include <cmath>

namespace tensorscope {

namespace {

constexpr auto recordingFormat = "tensorscope-run";
/// The arrays of bytes that are files have names that begin so.
constexpr std::string_view filePrefix = ".tensorscope/";
constexpr auto workspaceMember = "workspace.tensorscope";
constexpr auto runMember = "run.json";

QJsonObject valueJson(const std::string& name, const ValueRecord& value)
{
    const auto s = value.statistics.value_or(Statistics());
    return {{"name", toQt(name)}, {"dtype", toQt(nameOf(value.type->dtype))}, {"shape", jsonOf(value.type->shape)},
        {"zeros", qint64{s.zeros}}, {"nan", qint64{s.nans}}, {"inf", qint64{s.infinities}}, {"min", jsonOf(s.minimum)},
        {"max", jsonOf(s.maximum)}, {"mean", jsonOf(s.mean)}, {"std", jsonOf(s.deviation)}};
}

ValueRecord valueIn(const JsonFields& json)
{
    const TensorType type{json.dtype("dtype"), json.shape("shape")};
    const auto count = elementCount(type.shape);
    const auto cells = [&](const char* key) { return std::clamp<std::int64_t>(json.integer(key), 0, count); };
    return {type,
        Statistics{count, cells("zeros"), cells("nan"), cells("inf"), json.number("min"), json.number("max"),
            json.number("mean"), json.number("std")}};
}

QByteArray runText(const Program& program, const RunRecord& record)
{
    const auto& graph = program.graph();
    QJsonArray layers;
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        const auto& layer = record.layers[id];
        if (layer.state != LayerState::Done)
            continue;
        QJsonArray outputs;
        for (const auto output : graph.layer(id).outputs) {
            if (output != noValue && record.values[output].type)
                outputs.push_back(valueJson(graph.value(output).name, record.values[output]));
        }
        layers.push_back(QJsonObject{{"name", toQt(graph.layer(id).name)}, {"ms", layer.milliseconds},
            {"on_host", layer.onHost}, {"flops", layer.flops}, {"bytes", layer.bytes}, {"outputs", outputs}});
    }
    QJsonArray failures;
    for (const auto& failure : record.failures) {
        failures.push_back(QJsonObject{{"layer", failure.layer == noLayer ? "" : toQt(graph.layer(failure.layer).name)},
            {"message", toQt(failure.message)}});
    }
    const auto& device = program.backend().info();
    return QJsonDocument(
        {{"format", recordingFormat}, {"version", Recording::version},
            {"device", toQt(device.name + (program.backend().precision() == Precision::Half ? " in f16" : ""))},
            {"backend", toQt(familyOf(device))}, {"layers", layers}, {"failures", failures}})
        .toJson(QJsonDocument::Compact);
}

Data bytesInFile(const QString& file)
{
    const Source source(toPath(file));
    Data bytes(DType::UInt8, {static_cast<std::int64_t>(source.size())});
    source.read(0, bytes.writableBytes());
    return bytes;
}

} // namespace

bool isRecordingFile(const QString& file)
{
    return extensionOf(toPath(file)) == ".tsrun";
}

void writeRecording(const Destination& destination, const RunOrigin& origin, Run& run, const RunRecord& record)
{
    const auto& model = run.program().model();
    const host_system::DeferredSignals untilFolderIsGone;
    const WorkFolder folder(destination.path().string());
    try {
        writeWorkspace(folder.filePath(workspaceMember), packRun(origin, run.program(), folder.path()));
        writeFile(toPath(folder.filePath(runMember)), runText(run.program(), record).toStdString());
    } catch (const Error& error) {
        fail("{}: nothing was recorded, as the model and its inputs cannot be packed: {}", destination.path().string(),
            error.what());
    }

    std::vector<PendingArray> arrays;
    for (QDirIterator files(folder.path(), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
        files.hasNext();) {
        const auto path = files.next();
        arrays.push_back({std::string(filePrefix) + QDir(folder.path()).relativeFilePath(path).toStdString(),
            [path] { return bytesInFile(path); }});
    }
    for (const auto& layer : model.graph.layers) {
        for (const auto id : layer.outputs) {
            if (id != noValue && run.canGive(id) && !run.isContainer(id))
                arrays.push_back({model.graph.value(id).name, [&run, id] { return run.tensor(id).toData(); }});
        }
    }
    streamNpz(destination, arrays);
}

Recording::Recording(const QString& file) : m_archive(toPath(file)), m_folder(file.toStdString())
{
    naming(file, [&] { unpack(file); });
}

void Recording::unpack(const QString& file)
{
    for (std::size_t position = 0; const auto& name : m_archive.names()) {
        m_positions[name] = position++;
        if (!name.starts_with(filePrefix))
            continue;
        const auto path = QDir::cleanPath(m_folder.path() + '/' + toQt(name.substr(filePrefix.size())));
        if (!path.startsWith(m_folder.path() + '/') || path.contains(QChar(0)))
            fail("its member {} would lie outside it", name);
        QDir().mkpath(QFileInfo(path).path());
        writeFile(toPath(path), m_archive.read(position - 1).bytes());
    }
    if (!QFile::exists(m_folder.filePath(runMember)) || !QFile::exists(m_folder.filePath(workspaceMember)))
        fail("it is not a recorded run; make one with tensorscope-cli run --record");
    readLayers(JsonFields::parse(readFile(toPath(m_folder.filePath(runMember))), recordingFormat, version));
    m_workspace = parseWorkspace(readFile(toPath(m_folder.filePath(workspaceMember))), m_folder.path());
    // The first release noted the precision only beside the device, and left a model of over 2 GiB beside the file.
    if (!m_workspace.precision)
        m_workspace.precision = m_device.endsWith(" in f16") ? Precision::Half : Precision::Full;
    if (!QFile::exists(m_workspace.model))
        m_workspace.model = QFileInfo(file).dir().filePath(QFileInfo(m_workspace.model).fileName());
}

void Recording::readLayers(const JsonFields& json)
{
    m_device = json.text("device");
    m_backend = json.text("backend");
    for (const auto& layer : json.objects("layers")) {
        const auto figure = [&](const char* key) { return std::fmin(std::fmax(layer.number(key), 0), 1e30); };
        m_layers[layer.text("name").toStdString()] = {
            LayerState::Done, layer.flag("on_host"), figure("ms"), figure("flops"), figure("bytes")};
        for (const auto& output : layer.objects("outputs"))
            m_values[output.text("name").toStdString()] = valueIn(output);
    }
    for (const auto& failure : json.objects("failures"))
        m_failures.emplace_back(failure.text("layer").toStdString(), failure.text("message").toStdString());
}

void Recording::replayIn(Run& run) const
{
    const auto& graph = run.program().graph();
    for (const auto& [layer, message] : m_failures)
        run.takeOver(Failure{graph.findLayer(layer), Failure::Kind::Invalid, message});
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        const auto found = m_layers.find(graph.layer(id).name);
        if (found == m_layers.end())
            continue;
        CachedLayer cached{found->second};
        for (const auto output : graph.layer(id).outputs) {
            if (output != noValue && !m_values.contains(graph.value(output).name))
                fail("the recording is not of this model: it lacks {}", graph.value(output).name);
            cached.values.push_back(output == noValue ? ValueRecord() : m_values.at(graph.value(output).name));
        }
        run.takeOver(id, cached);
    }
    run.lookUpIn([self = shared_from_this(), &graph, &backend = run.program().backend()](ValueId id) {
        const auto& name = graph.value(id).name;
        const auto found = self->m_positions.find(name);
        if (found == self->m_positions.end() || !self->m_values.contains(name))
            return Tensor();
        const auto data = self->m_archive.read(found->second);
        const auto& type = *self->m_values.at(name).type;
        if (data.shape() != type.shape)
            fail("the recording is damaged: {} is {}, not {}", name, shapeText(data.shape()), shapeText(type.shape));
        return Tensor::from(data.converted(type.dtype), backend);
    });
}

} // namespace tensorscope
