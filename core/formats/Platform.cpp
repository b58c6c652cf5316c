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

std::shared_ptr<const Source> Platform::convertPyTorch(const ModelFile& file, const OpenOptions& /*options*/) const
{
    throw Unsupported(
        file.source->name() + ": this program cannot start Python; convert it with tensorscope-cli convert");
}

void Platform::writePyTorch(const ModelFile& /*original*/, const Model& /*edited*/, const Destination& target,
    const Progress& /*progress*/) const
{
    throw Unsupported(target.path().string() + ": this program cannot start Python; save it as .onnx");
}

} // namespace tensorscope
