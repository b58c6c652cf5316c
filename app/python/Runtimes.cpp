#include "app/python/Runtimes.h"

#include "app/desktop/Strings.h"
#include "app/python/Helper.h"
#include "core/formats/Files.h"

#include <nlohmann/json.hpp>

namespace tensorscope {
namespace {

std::vector<NamedArray> runIn(const char* runtime, const std::filesystem::path& file,
    const std::vector<NamedArray>& inputs, const std::vector<std::string>& inner, const Progress& progress)
{
    const auto name = file.filename().string();
    const WorkFolder folder(name);
    writeNpz(folder / "inputs.npz", inputs);
    writeFile(
        folder / "names.json", nlohmann::json(inner).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    runHelper({runtime, fromPath(absolute(file)), fromPath(folder.path())}, name, progress);
    auto arrays = readNpz(folder / "tensors.npz");
    const auto names = nlohmann::json::parse(asText(readFile(folder / "names.json")), nullptr, false);
    if (!names.is_array() || names.size() != arrays.size())
        fail("{}: the helper wrote tensors that cannot be read", name);
    for (std::size_t i = 0; i < arrays.size(); ++i)
        arrays[i].name = names[i];
    return arrays;
}

} // namespace

std::vector<NamedArray> runOnnxRuntime(const std::filesystem::path& file, const std::vector<NamedArray>& inputs,
    const std::vector<std::string>& inner, const Progress& progress)
{
    return runIn("onnxruntime", file, inputs, inner, progress);
}

std::vector<NamedArray> runLiteRt(
    const std::filesystem::path& file, const std::vector<NamedArray>& inputs, const Progress& progress)
{
    return runIn("litert", file, inputs, {}, progress);
}

} // namespace tensorscope
