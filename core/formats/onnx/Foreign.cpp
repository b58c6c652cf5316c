#include "core/formats/onnx/Foreign.h"

#include "core/formats/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tensorscope::onnx {
namespace {

using namespace std::string_view_literals;

struct Signature {
    std::size_t offset;
    std::string_view bytes;
    std::string_view what;
    std::string_view remedy;
};

constexpr auto fromPyTorch = "export the model with torch.onnx.export"sv;
constexpr auto fromTensorFlow = "convert it with tf2onnx"sv;
constexpr auto asInput = "open a model first, and give this as its input"sv;
constexpr auto unpack = "unpack it first"sv;

constexpr Signature signatures[]{
    {0, "\x80\x02", "a Python pickle, such as a PyTorch checkpoint", fromPyTorch},
    {0, "\x80\x03", "a Python pickle, such as a PyTorch checkpoint", fromPyTorch},
    {0, "\x80\x04", "a Python pickle, such as a PyTorch checkpoint", fromPyTorch},
    {0, "\x80\x05", "a Python pickle, such as a PyTorch checkpoint", fromPyTorch},
    {4, "TFL3", "a TensorFlow Lite model", fromTensorFlow},
    {0, "\x89HDF", "an HDF5 file, such as a Keras model", fromTensorFlow},
    {4, "ORTM", "a model in ONNX Runtime's own format", "open the .onnx file that it was made from"},
    {6, "\0\0{\""sv, "a safetensors file, which has weights but no graph", fromPyTorch},
    {0, "\x93NUMPY", "a NumPy array", asInput},
    {0, "\x89PNG", "a picture", asInput},
    {0, "\xFF\xD8\xFF", "a picture", asInput},
    {0, "GIF8", "a picture", asInput},
    {0, "BM", "a picture", asInput},
    {8, "WEBP", "a picture", asInput},
    {0, "II*\0"sv, "a picture", asInput},
    {0, "MM\0*"sv, "a picture", asInput},
    {0, "\x1F\x8B", "a gzip archive", unpack},
    {1, "7zXZ", "an xz archive", unpack},
    {257, "ustar", "a tar archive", unpack},
};

std::string verdict(std::string_view what, std::string_view remedy)
{
    return fmt::format("this is {}, not an ONNX model; {}", what, remedy);
}

bool isText(std::string_view bytes)
{
    return std::ranges::none_of(bytes, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\r' && c != '\t'; });
}

} // namespace

bool isLfsPointer(std::string_view bytes)
{
    return bytes.starts_with("version https://git-lfs");
}

std::string foreignContent(std::string_view bytes)
{
    if (bytes.empty())
        return "the file is empty; download or export it again";
    if (isLfsPointer(bytes))
        return "this is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`";
    const auto head = bytes.substr(0, 1024);
    if (head.starts_with("PK")) {
        const auto has = [&](std::string_view name) { return head.find(name) != std::string_view::npos; };
        if (has(".pkl") || has("/data/") || has("serialized_"))
            return verdict("a PyTorch file", fromPyTorch);
        return has(".npy") ? verdict("a zip of NumPy arrays", asInput)
                           : verdict("a zip archive", "unpack it or, if PyTorch or Keras saved it, export it to ONNX");
    }
    for (const auto& signature : signatures) {
        if (head.size() > signature.offset && head.substr(signature.offset).starts_with(signature.bytes))
            return verdict(signature.what, signature.remedy);
    }
    if (!isText(head))
        return {};
    const auto text = trimmed(head.substr(head.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    if (text.starts_with('<'))
        return verdict("an HTML page or XML", "download the file itself, not the page that shows it");
    return verdict(text.starts_with('{') ? "JSON" : "text", "choose a file that was saved in ONNX's binary form");
}

} // namespace tensorscope::onnx
