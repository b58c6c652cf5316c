#include "app/python/TorchFile.h"

#include "app/desktop/Strings.h"
#include "app/python/Helper.h"
#include "core/formats/Files.h"
#include "core/formats/Labels.h"
#include "core/formats/Safetensors.h"
#include "core/formats/Weights.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/system/System.h"

#include <QCryptographicHash>
#include <QDateTime>
#include <QDir>
#include <nlohmann/json.hpp>

namespace tensorscope {
namespace {

constexpr qint64 largestCacheBytes = qint64{4} << 30;

QString cacheFolder()
{
    return fromPath(host_system::cacheFolder() / "tensorscope/pytorch");
}

/// Removes the entries that were made longest ago, but never the latest.
void trimCache()
{
    qint64 total = 0;
    for (const auto& entry : QDir(cacheFolder()).entryInfoList(QDir::Files, QDir::Time)) {
        if (std::exchange(total, total + entry.size()) > 0 && total > largestCacheBytes)
            QFile::remove(entry.filePath());
    }
}

void addToCache(const Source& source, const QString& file)
{
    if (host_system::cacheFolder().empty())
        return;
    try {
        QDir().mkpath(cacheFolder());
        source.view([&](std::string_view bytes) { writeFile(toPath(file), bytes); });
    } catch (const Error&) {
        // A cache that is full or read-only only makes the next opening slow.
        return;
    }
    trimCache();
}

/// Null unless the file is there and whole.
std::shared_ptr<const Source> openConverted(const QString& file, bool isOnnx)
{
    try {
        auto source = std::make_shared<const Source>(toPath(file));
        if (isOnnx)
            readOnnx(source);
        else
            openSafetensors(source);
        return source;
    } catch (const Error&) {
        return nullptr;
    }
}

QString hintsAsJson(std::span<const InputHint> hints)
{
    constexpr std::array origins{"shape", "array", "examples"};
    auto list = nlohmann::json::array();
    for (auto [name, shape, dtype, origin] : hints) {
        // How many examples there are must not make another entry in the cache.
        if (origin == InputHint::Origin::Examples && !shape.empty())
            shape.front() = 1;
        list.push_back({{"name", name}, {"shape", shape}, {"dtype", dtype ? nameOf(*dtype) : ""},
            {"origin", origins[static_cast<std::size_t>(origin)]}});
    }
    return toQt(list.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void runOn(
    const ModelFile& file, const QStringList& request, const std::filesystem::path& result, const Progress& progress)
{
    // Asked before the helper starts, as the first question may begin to listen for Ctrl-C.
    if (progress.cancelled())
        fail("{}: the conversion was cancelled, and nothing was written", file.source->name());
    // The helper gets a copy, as the file may be a pipe's contents, or have been replaced since it was opened.
    const auto& source = *file.source;
    const WorkFolder folder(source.name());
    source.expectUnchanged();
    naming(source.name() + ": cannot hand it to PyTorch",
        [&] { source.view([&](std::string_view bytes) { writeFile(folder / "model.pt", bytes); }); });
    const bool isCheckpoint = file.format->holds == Format::Holds::Weights;
    runHelper(request
            + QStringList{fromPath(folder / "model.pt"), "--kind", toQt(file.format->name), "--outpath",
                fromPath(absolute(result))},
        source.name() + (isCheckpoint ? " (a state_dict or another checkpoint)" : ""), progress);
    if (!isPresent(result))
        fail("{}: the PyTorch helper wrote nothing; check that TENSORSCOPE_PYTHON names a Python", source.name());
}

} // namespace

std::shared_ptr<const Source> convertPyTorch(const ModelFile& file, const OpenOptions& options)
{
    const bool isOnnx = file.format->holds != Format::Holds::Weights;
    QStringList request{isOnnx ? "onnx" : "weights"};
    if (!file.format->statesInputs) {
        request += QStringList{"--inputs=" + hintsAsJson(options.hints ? options.hints() : std::vector<InputHint>())}
            + QStringList(options.anyBatch ? 1 : 0, "--any-batch");
    }
    QCryptographicHash hash(QCryptographicHash::Blake2b_256);
    hash.addData(helperVersion());
    hash.addData(request.join('\n').toUtf8());
    file.source->view([&](std::string_view bytes) { hash.addData(QByteArrayView(bytes)); });
    const QString name = hash.result().toHex() + (isOnnx ? ".onnx" : ".safetensors");
    const auto cached = cacheFolder() + '/' + name;
    if (auto source = host_system::cacheFolder().empty() ? nullptr : openConverted(cached, isOnnx))
        return source;
    if (isOnnx && !options.mayRunCode)
        throw ConsentNeeded(
            file.source->name() + ": loading a PyTorch model can run any code that is in it; open it by itself first");

    // The result lives on as a file that is open but has no name.
    const WorkFolder folder(file.source->name());
    runOn(file, request, folder / toPath(name), options.progress);
    auto source = openConverted(fromPath(folder / toPath(name)), isOnnx);
    if (!source)
        fail("{}: the PyTorch helper wrote a file that cannot be read", file.source->name());
    addToCache(*source, cached);
    return source;
}

void writePyTorch(const ModelFile& original, const Model& edited, const Destination& target, const Progress& progress)
{
    const WorkFolder folder(target.path().string());
    writeSafetensors(folder / "changed.safetensors", changedWeights(*original.model, edited));
    QStringList request{"update", "--weights=" + fromPath(folder / "changed.safetensors")};
    if (const auto labels = labelsOf(edited); !labels.empty()) {
        writeFile(folder / "labels.json", labelsAsJson(labels));
        request << "--labels=" + fromPath(folder / "labels.json");
    }
    runOn(original, request, folder / "result", progress);
    Source(folder / "result").view([&](std::string_view bytes) { writeFile(target, bytes); });
}

void writeCandle(const ModelFile& file, const std::filesystem::path& folder, int chunkSize, const Progress& progress)
{
    runOn(file, {"candle", "--chunksize=" + QString::number(chunkSize)}, folder, progress);
}

} // namespace tensorscope
