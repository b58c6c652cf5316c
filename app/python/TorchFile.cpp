#include "app/python/TorchFile.h"

#include "app/desktop/Strings.h"
#include "app/python/Helper.h"
#include "core/formats/Archive.h"
#include "core/formats/Files.h"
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
std::shared_ptr<const Source> openCaptured(const QString& file)
{
    try {
        auto source = std::make_shared<const Source>(toPath(file));
        return ArchiveListing(*source).has("/archive_format") ? source : nullptr;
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

void expectGoingOn(const std::string& subject, const Progress& progress)
{
    // Asked before the helper starts, as the first question may begin to listen for Ctrl-C.
    if (progress.cancelled())
        fail("{}: the capture was cancelled, and nothing was written", subject);
}

/// Has the helper write a .pt2 in a folder, and keeps a copy in the cache.
std::shared_ptr<const Source> captured(const QStringList& request, const WorkFolder& folder, const QString& cached,
    const std::string& subject, const Progress& progress)
{
    const auto result = folder / "captured.pt2";
    runHelper(request + QStringList{fromPath(result)}, subject, progress);
    if (!isPresent(result))
        fail("{}: the PyTorch helper wrote nothing; check that TENSORSCOPE_PYTHON names a Python", subject);
    // It lives on as a file that is open but has no name.
    auto source = openCaptured(fromPath(result));
    if (!source)
        fail("{}: the PyTorch helper wrote a file that cannot be read", subject);
    addToCache(*source, cached);
    return source;
}

} // namespace

std::shared_ptr<const Source> captureTorchScript(const Source& source, const OpenOptions& options)
{
    auto request = QStringList{"torchscript", operatorsFlag(),
                       "--inputs=" + hintsAsJson(options.hints ? options.hints() : std::vector<InputHint>())}
        + QStringList(options.anyBatch ? 1 : 0, "--any-batch");
    QCryptographicHash hash(QCryptographicHash::Blake2b_256);
    hash.addData(helperVersion());
    hash.addData(request.join('\n').toUtf8());
    source.view([&](std::string_view bytes) { hash.addData(QByteArrayView(bytes)); });
    const QString cached = cacheFolder() + '/' + hash.result().toHex() + ".pt2";
    if (auto known = host_system::cacheFolder().empty() ? nullptr : openCaptured(cached))
        return known;
    if (!options.mayRunCode)
        throw ConsentNeeded(
            source.name() + ": loading a TorchScript model can run any code that is in it; open it by itself first");

    expectGoingOn(source.name(), options.progress);
    // The helper gets a copy, as the file may be a pipe's contents, or have been replaced since it was opened.
    const WorkFolder folder(source.name());
    source.expectUnchanged();
    naming(source.name() + ": cannot hand it to PyTorch",
        [&] { source.view([&](std::string_view bytes) { writeFile(folder / "model.pt", bytes); }); });
    return captured(request << fromPath(folder / "model.pt"), folder, cached, source.name(), options.progress);
}

std::shared_ptr<const Source> captureFolder(
    const std::filesystem::path& folder, const std::vector<std::filesystem::path>& files, const OpenOptions& options)
{
    QCryptographicHash hash(QCryptographicHash::Blake2b_256);
    hash.addData(helperVersion());
    const QString sizes = "--inputs=" + hintsAsJson(options.hints ? options.hints() : std::vector<InputHint>());
    hash.addData(sizes.toUtf8());
    for (const auto& file : files) {
        const auto status = host_system::File::toRead(file).status();
        hash.addData(
            QByteArray::fromStdString(fmt::format("{}\n{} {}\n", file.string(), status.size, status.modified)));
    }
    const QString cached = cacheFolder() + '/' + hash.result().toHex() + ".pt2";
    if (auto known = host_system::cacheFolder().empty() ? nullptr : openCaptured(cached))
        return known;
    expectGoingOn(folder.string(), options.progress);
    return captured(
        {"folder", sizes, fromPath(folder)}, WorkFolder(folder.string()), cached, folder.string(), options.progress);
}

void recordPython(
    const std::filesystem::path& script, const std::filesystem::path& recording, const OpenOptions& options)
{
    const auto name = Source(script).name();
    if (!options.mayRunCode)
        throw ConsentNeeded(name + ": opening it runs it in your Python; open it by itself first");
    expectGoingOn(name, options.progress);
    runHelper({"run", operatorsFlag(), fromPath(absolute(script)), fromPath(recording)}, name, options.progress);
    if (!isPresent(recording))
        fail(
            "{}: it ended without calling tensorscope.show(); to see it line by line, open it in the playground", name);
}

} // namespace tensorscope
