#include "core/formats/onnx/OnnxReader.h"

#include "core/formats/Files.h"
#include "core/formats/Format.h"
#include "core/formats/Text.h"
#include "core/formats/onnx/Foreign.h"
#include "core/formats/onnx/GraphReader.h"
#include "core/formats/onnx/Schema.h"
#include "core/formats/onnx/Skim.h"
#include "core/formats/onnx/Wire.h"
#include "core/tensor/Error.h"

namespace tensorscope {
namespace {

using namespace onnx;

/// Every model begins with its format's version.
bool beginsAsModel(std::string_view bytes)
{
    return bytes.starts_with(static_cast<char>(integerField(ModelField::IrVersion)));
}

[[noreturn]] void refuse(std::string_view bytes, std::string_view ifBegunAsModel)
{
    if (const auto content = foreignContent(bytes); !content.empty())
        fail("{}", content);
    fail("{}", beginsAsModel(bytes) ? ifBegunAsModel : "this is not an ONNX model; export or convert it to ONNX");
}

std::map<std::string, int> readVersions(std::string_view bytes)
{
    auto versions = readOpsets(bytes, ModelField::Opset);
    // Operator sets came with version 3 of the format. They follow the graph, so a cut may take only them.
    if (versions.empty() && integerOf(bytes, ModelField::IrVersion) >= 3)
        refuse(bytes, "it names no operator set, so it may be truncated; download or export it again");
    return versions;
}

void readModel(std::string_view bytes, const TensorReader& tensors, Model& model)
{
    const auto graph = textOf(bytes, ModelField::Graph);
    if (graph.empty()) {
        refuse(bytes,
            "it holds no graph, so it is truncated or not an ONNX model; download it again, or export it to ONNX");
    }
    model.producer =
        trimmed(fmt::format("{} {}", textOf(bytes, ModelField::Producer), textOf(bytes, ModelField::ProducerVersion)));
    model.description = textOf(bytes, ModelField::Doc);
    model.vocabularies = readVersions(bytes);
    for (const auto entry : textsOf(bytes, ModelField::Metadata))
        model.metadata[std::string(textOf(entry, EntryField::Key))] = textOf(entry, EntryField::Value);
    for (const auto entry : textsOf(graph, GraphField::Metadata))
        model.metadata.emplace(textOf(entry, EntryField::Key), textOf(entry, EntryField::Value));
    model.graph = readGraph(graph, tensors, model.vocabularies, Functions(bytes));
    if (model.graph.layers.empty() && model.graph.outputs.empty())
        refuse(bytes, "its graph is empty; export the model again");
}

Model readModel(
    const std::shared_ptr<const Source>& source, std::string name, std::set<std::string>* locations = nullptr)
{
    Model model{.name = std::move(name), .format = &onnxFormat()};
    const auto read = [&](std::string_view bytes) {
        naming(source->name(), [&] {
            try {
                const TensorReader tensors(source, bytes);
                readModel(bytes, tensors, model);
                if (locations != nullptr)
                    *locations = tensors.locations();
            } catch (const protozero::exception&) {
                refuse(bytes, "the file is truncated or damaged; download or export it again");
            }
        });
    };
    // Another kind of file would be copied for nothing.
    if (beginsAsModel(source->start(1)))
        skimModel(*source, read);
    else
        source->view(read);
    return model;
}

} // namespace

Model readOnnx(const std::filesystem::path& path)
{
    return readModel(std::make_shared<const Source>(path), path.filename().string());
}

Model readOnnx(std::vector<std::byte> bytes, std::string name)
{
    const auto source = std::make_shared<const Source>(std::move(bytes), name);
    return readModel(source, std::move(name));
}

Model readOnnx(std::istream& stream, std::string name)
{
    return readOnnx(std::make_shared<const Source>(stream, std::move(name)));
}

Model readOnnx(const std::shared_ptr<const Source>& source)
{
    return readModel(source, source->fileName());
}

std::set<std::string> externalLocationsOf(const std::shared_ptr<const Source>& source)
{
    std::set<std::string> locations;
    readModel(source, {}, &locations);
    return locations;
}

Data readOnnxTensor(const std::filesystem::path& path)
{
    const auto source = std::make_shared<const Source>(path);
    Value value;
    source->view([&](std::string_view bytes) {
        try {
            value = TensorReader(source, bytes).read(bytes);
        } catch (const protozero::exception&) {
            fail("{}: this is no ONNX tensor, or a truncated one; save it again, or as .npy", source->name());
        } catch (const Error& error) {
            fail("{}: {}", source->name(), error.what());
        }
    });
    if (!value.constant)
        fail("{}: this is no ONNX tensor of numbers, as its type is {}", source->name(), value.foreignType);
    return value.constant->load();
}

} // namespace tensorscope
