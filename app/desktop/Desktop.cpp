#include "app/desktop/Desktop.h"

#include "app/desktop/PictureFile.h"
#include "app/desktop/Strings.h"
#include "app/python/Runtimes.h"
#include "app/python/TorchFile.h"

#include <QBuffer>

namespace tensorscope {

namespace {

class Desktop : public Platform {
    std::shared_ptr<const Source> builtIn(const std::filesystem::path& name) const override
    {
        QFile file(fromPath(name));
        if (!file.open(QIODevice::ReadOnly))
            fail("{}: cannot read it: {}", name.filename().string(), file.errorString().toStdString());
        const auto contents = file.readAll();
        const auto bytes = std::as_bytes(std::span(contents));
        return std::make_shared<const Source>(std::vector(bytes.begin(), bytes.end()), name.filename());
    }

    bool isPicture(const std::filesystem::path& file) const override { return isPictureFile(fromPath(file)); }

    Data readPicture(const std::filesystem::path& file, const PictureFit& fit) const override
    {
        return fittedPixels(tensorscope::readPicture(fromPath(file)), fit);
    }

    std::string toPng(const Data& pixels) const override
    {
        QBuffer png;
        const QImage image(reinterpret_cast<const uchar*>(pixels.bytes().data()), static_cast<int>(pixels.shape()[1]),
            static_cast<int>(pixels.shape()[0]), QImage::Format_RGBA64);
        if (!image.save(&png, "PNG"))
            fail("there is not enough memory for a picture's pixels");
        return png.data().toStdString();
    }

    std::shared_ptr<const Source> captureTorchScript(const Source& source, const OpenOptions& options) const override
    {
        return tensorscope::captureTorchScript(source, options);
    }

    std::shared_ptr<const Source> captureFolder(const std::filesystem::path& folder,
        const std::vector<std::filesystem::path>& files, const OpenOptions& options) const override
    {
        return tensorscope::captureFolder(folder, files, options);
    }

    void recordPython(const std::filesystem::path& script, const std::filesystem::path& recording,
        const OpenOptions& options) const override
    {
        tensorscope::recordPython(script, recording, options);
    }

    std::vector<NamedArray> runLiteRt(const std::filesystem::path& file, const std::vector<NamedArray>& inputs,
        const Progress& progress) const override
    {
        return tensorscope::runLiteRt(file, inputs, progress);
    }

    std::vector<NamedArray> runOnnxRuntime(const std::filesystem::path& file, const std::vector<NamedArray>& inputs,
        const std::vector<std::string>& inner, const Progress& progress) const override
    {
        return tensorscope::runOnnxRuntime(file, inputs, inner, progress);
    }
};

} // namespace

const Platform& desktop()
{
    static const Desktop one;
    return one;
}

} // namespace tensorscope
