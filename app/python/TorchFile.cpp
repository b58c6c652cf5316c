#include "app/python/TorchFile.h"

#include "app/desktop/Strings.h"
#include "app/session/WorkFolder.h"
#include "core/formats/Files.h"
#include "core/formats/Safetensors.h"
#include "core/formats/onnx/OnnxReader.h"

#include <QCryptographicHash>
#include <QDateTime>
#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QStandardPaths>

namespace tensorscope {
namespace {

constexpr qint64 largestCacheBytes = qint64{4} << 30;

QString cacheFolder()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/tensorscope/pytorch";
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
    QJsonArray list;
    for (const auto& [name, shape, dtype, origin] : hints) {
        QJsonArray sizes;
        // How many examples there are must not make another entry in the cache.
        for (const auto size : shape)
            sizes.append(origin == InputHint::Origin::Examples && sizes.empty() ? 1 : static_cast<qint64>(size));
        list.append(QJsonObject{{"name", toQt(name)}, {"shape", sizes}, {"dtype", toQt(dtype ? nameOf(*dtype) : "")},
            {"origin", origins[static_cast<std::size_t>(origin)]}});
    }
    return QJsonDocument(list).toJson(QJsonDocument::Compact);
}

} // namespace

TorchFile::TorchFile(std::shared_ptr<const Source> source, FileKind kind, Watch watch)
    : m_source(std::move(source)), m_kind(kind), m_watch(std::move(watch))
{
}

void TorchFile::run(const QStringList& request, const QString& result) const
{
    // The helper gets a copy, as the file may be a pipe's contents, or have been replaced since it was opened.
    const WorkFolder folder(m_source->name());
    const auto copy = folder.filePath("model.pt");
    m_source->expectUnchanged();
    m_source->view([&](std::string_view bytes) {
        try {
            writeFile(toPath(copy), bytes);
        } catch (const Error& error) {
            fail("{}: cannot hand it to PyTorch: {}", m_source->name(), error.what());
        }
    });
    const auto* kind = m_kind == FileKind::TorchScript ? "torchscript"
        : m_kind == FileKind::ExportedProgram          ? "exported"
                                                       : "checkpoint";
    runHelper(request + QStringList{copy, "--kind", kind, "--outpath", QFileInfo(result).absoluteFilePath()},
        m_source->name() + (m_kind == FileKind::Checkpoint ? " (a state_dict or another checkpoint)" : ""), m_watch);
    if (!QFileInfo::exists(result))
        fail("{}: the PyTorch helper wrote nothing; check that TENSORSCOPE_PYTHON names a Python", m_source->name());
}

std::shared_ptr<const Source> TorchFile::converted(const QStringList& request, bool mayRunCode) const
{
    QCryptographicHash hash(QCryptographicHash::Blake2b_256);
    hash.addData(helperVersion());
    hash.addData(request.join('\n').toUtf8());
    m_source->view([&](std::string_view bytes) { hash.addData(QByteArrayView(bytes)); });
    const bool isOnnx = request.front() == "onnx";
    const QString name = hash.result().toHex() + (isOnnx ? ".onnx" : ".safetensors");
    const auto cached = cacheFolder() + '/' + name;
    if (auto source = openConverted(cached, isOnnx))
        return source;
    if (!mayRunCode && m_kind != FileKind::Checkpoint)
        throw ConsentNeeded(
            m_source->name() + ": loading a PyTorch model can run any code that is in it; open it by itself first");

    // The result lives on as a file that is open but has no name.
    const WorkFolder folder(m_source->name());
    run(request, folder.filePath(name));
    auto source = openConverted(folder.filePath(name), isOnnx);
    if (!source)
        fail("{}: the PyTorch helper wrote a file that cannot be read", m_source->name());
    addToCache(*source, cached);
    return source;
}

std::shared_ptr<const Source> TorchFile::asOnnx(std::span<const InputHint> hints, bool anyBatch, bool mayRunCode) const
{
    QStringList request{"onnx"};
    if (m_kind == FileKind::TorchScript)
        request += QStringList{"--inputs=" + hintsAsJson(hints)} + QStringList(anyBatch ? 1 : 0, "--any-batch");
    return converted(request, mayRunCode);
}

std::shared_ptr<const Source> TorchFile::asSafetensors() const
{
    return converted({"weights"}, false);
}

void TorchFile::writeWith(std::span<const NamedArray> changed, const Labels& labels, const Destination& target) const
{
    const WorkFolder folder(target.path().string());
    const auto weights = folder.filePath("changed.safetensors");
    const auto result = folder.filePath("result");
    writeSafetensors(toPath(weights), changed);
    QStringList request{"update", "--weights=" + weights};
    if (!labels.empty()) {
        const auto names = folder.filePath("labels.json");
        writeFile(toPath(names), labelsAsJson(labels));
        request << "--labels=" + names;
    }
    run(request, result);
    Source(toPath(result)).view([&](std::string_view bytes) { writeFile(target, bytes); });
}

void TorchFile::writeCandle(const QString& folder, int chunkSize) const
{
    run({"candle", "--chunksize=" + QString::number(chunkSize)}, folder);
}

} // namespace tensorscope
