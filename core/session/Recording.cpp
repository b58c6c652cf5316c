#include "core/session/Recording.h"

#include "core/formats/Files.h"
#include "core/session/JsonFields.h"
#include "core/system/Signals.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {

namespace {

constexpr auto recordingFormat = "tensorscope-run";
/// The arrays of bytes that are files have names that begin so.
constexpr std::string_view filePrefix = ".tensorscope/";
constexpr auto workspaceMember = "workspace.tensorscope";
constexpr auto runMember = "run.json";

nlohmann::json valueJson(const std::string& name, const ValueRecord& value)
{
    const auto s = value.statistics.value_or(Statistics());
    return {{"name", name}, {"dtype", nameOf(value.type->dtype)}, {"shape", value.type->shape}, {"zeros", s.zeros},
        {"nan", s.nans}, {"inf", s.infinities}, {"min", jsonOf(s.minimum)}, {"max", jsonOf(s.maximum)},
        {"mean", jsonOf(s.mean)}, {"std", jsonOf(s.deviation)}};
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

std::string runText(const Program& program, const RunRecord& record)
{
    const auto& graph = program.graph();
    auto layers = nlohmann::json::array();
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        const auto& layer = record.layers[id];
        if (layer.state != LayerState::Done)
            continue;
        auto outputs = nlohmann::json::array();
        for (const auto output : graph.layer(id).outputs) {
            if (output != noValue && record.values[output].type)
                outputs.push_back(valueJson(graph.value(output).name, record.values[output]));
        }
        layers.push_back({{"name", graph.layer(id).name}, {"ms", layer.milliseconds}, {"on_host", layer.onHost},
            {"flops", layer.flops}, {"bytes", layer.bytes}, {"outputs", outputs}});
    }
    auto failures = nlohmann::json::array();
    for (const auto& failure : record.failures) {
        failures.push_back(
            {{"layer", failure.layer == noLayer ? "" : graph.layer(failure.layer).name}, {"message", failure.message}});
    }
    const auto& device = program.backend().info();
    return jsonText({{"format", recordingFormat}, {"version", Recording::version},
        {"device", device.name + (program.backend().precision() == Precision::Half ? " in f16" : "")},
        {"backend", familyOf(device)}, {"layers", layers}, {"failures", failures}});
}

Data bytesInFile(const std::filesystem::path& file)
{
    const Source source(file);
    Data bytes(DType::UInt8, {static_cast<std::int64_t>(source.size())});
    source.read(0, bytes.writableBytes());
    return bytes;
}

} // namespace

bool isRecordingFile(const std::filesystem::path& file)
{
    return extensionOf(file) == ".tsrun";
}

void writeRecording(const Destination& destination, const RunOrigin& origin, Run& run, const RunRecord& record)
{
    const auto& model = run.program().model();
    const host_system::DeferredSignals untilFolderIsGone;
    const WorkFolder folder(destination.path().string());
    try {
        writeWorkspace(folder / workspaceMember, packRun(origin, run.program(), folder.path()));
        writeFile(folder / runMember, runText(run.program(), record));
    } catch (const Error& error) {
        fail("{}: nothing was recorded, as the model and its inputs cannot be packed: {}", destination.path().string(),
            error.what());
    }

    std::vector<PendingArray> arrays;
    for (const auto& each : std::filesystem::recursive_directory_iterator(folder.path())) {
        if (each.is_regular_file())
            arrays.push_back({std::string(filePrefix) + each.path().lexically_relative(folder.path()).string(),
                [each] { return bytesInFile(each); }});
    }
    for (const auto& layer : model.graph.layers) {
        for (const auto id : layer.outputs) {
            if (id != noValue && run.canGive(id) && !run.isContainer(id))
                arrays.push_back({model.graph.value(id).name, [&run, id] { return run.tensor(id).toData(); }});
        }
    }
    streamNpz(destination, arrays);
}

Recording::Recording(const std::filesystem::path& file) : m_archive(file), m_folder(file.string())
{
    naming(file, [&] { unpack(file); });
}

void Recording::unpack(const std::filesystem::path& file)
{
    for (std::size_t position = 0; const auto& name : m_archive.names()) {
        m_positions[name] = position++;
        if (!name.starts_with(filePrefix))
            continue;
        const auto path = (m_folder / name.substr(filePrefix.size())).lexically_normal();
        if (!path.native().starts_with((m_folder / "").lexically_normal().native())
            || name.find('\0') != std::string::npos)
            fail("its member {} would lie outside it", name);
        std::error_code ignored;
        create_directories(path.parent_path(), ignored);
        writeFile(path, m_archive.read(position - 1).bytes());
    }
    if (!isPresent(m_folder / runMember) || !isPresent(m_folder / workspaceMember))
        fail("it is not a recorded run; make one with tensorscope-cli run --record");
    readLayers(JsonFields::parse(readFile(m_folder / runMember), recordingFormat, version));
    m_workspace = parseWorkspace(readFile(m_folder / workspaceMember), m_folder.path());
    // The first release noted the precision only beside the device, and left a model of over 2 GiB beside the file.
    if (!m_workspace.precision)
        m_workspace.precision = m_device.ends_with(" in f16") ? Precision::Half : Precision::Full;
    if (!isPresent(m_workspace.model))
        m_workspace.model = file.parent_path() / m_workspace.model.filename();
}

void Recording::readLayers(const JsonFields& json)
{
    m_device = json.text("device");
    m_backend = json.text("backend");
    for (const auto& layer : json.objects("layers")) {
        const auto figure = [&](const char* key) { return std::fmin(std::fmax(layer.number(key), 0), 1e30); };
        m_layers[layer.text("name")] = {
            LayerState::Done, layer.flag("on_host"), figure("ms"), figure("flops"), figure("bytes")};
        for (const auto& output : layer.objects("outputs"))
            m_values[output.text("name")] = valueIn(output);
    }
    for (const auto& failure : json.objects("failures"))
        m_failures.emplace_back(failure.text("layer"), failure.text("message"));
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
    run.addHook({.lookUp = [self = shared_from_this(), &graph, &backend = run.program().backend()](ValueId id) {
        const auto& name = graph.value(id).name;
        const auto found = self->m_positions.find(name);
        if (found == self->m_positions.end() || !self->m_values.contains(name))
            return Tensor();
        const auto data = self->m_archive.read(found->second);
        const auto& type = *self->m_values.at(name).type;
        if (data.shape() != type.shape)
            fail("the recording is damaged: {} is {}, not {}", name, shapeText(data.shape()), shapeText(type.shape));
        return Tensor::from(data.converted(type.dtype), backend);
    }});
}

} // namespace tensorscope
