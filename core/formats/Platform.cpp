#include "core/formats/Format.h"

namespace tensorscope {

const Platform& Platform::bare()
{
    static const Platform one;
    return one;
}

std::shared_ptr<const Source> Platform::builtIn(const std::filesystem::path& name) const
{
    throw Unsupported(name.string() + ": this program has no samples built in");
}

Data Platform::readPicture(const std::filesystem::path& file, const PictureFit& /*fit*/) const
{
    throw Unsupported(file.string() + ": this program cannot decode pictures; give a .npy, a .npz or an ONNX .pb");
}

std::string Platform::toPng(const Data& /*pixels*/) const
{
    throw Unsupported("this program cannot encode pictures");
}

std::shared_ptr<const Source> Platform::captureTorchScript(const Source& source, const OpenOptions& /*options*/) const
{
    throw Unsupported(source.name() + ": this program cannot start Python; convert it with tensorscope-cli convert");
}

std::shared_ptr<const Source> Platform::captureFolder(const std::filesystem::path& folder,
    const std::vector<std::filesystem::path>& /*files*/, const OpenOptions& /*options*/) const
{
    throw Unsupported(folder.string() + ": its family opens through Python, which this program cannot start");
}

void Platform::recordPython(const std::filesystem::path& script, const std::filesystem::path& /*recording*/,
    const OpenOptions& /*options*/) const
{
    throw Unsupported(script.string() + ": this program cannot start Python; call tensorscope.record() in it");
}

std::vector<NamedArray> Platform::runLiteRt(
    const std::filesystem::path& file, const std::vector<NamedArray>& /*inputs*/, const Progress& /*progress*/) const
{
    throw Unsupported(file.string() + ": this program cannot start Python, which LiteRT needs");
}

std::vector<NamedArray> Platform::runOnnxRuntime(const std::filesystem::path& file,
    const std::vector<NamedArray>& /*inputs*/, const std::vector<std::string>& /*inner*/,
    const Progress& /*progress*/) const
{
    fail("{}: ONNX Runtime runs in Python, which this program does not start", file.string());
}

} // namespace tensorscope
