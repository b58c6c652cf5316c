#include "core/formats/onnx/ContainerFile.h"

#include "core/formats/Files.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/formats/onnx/Schema.h"
#include "core/formats/onnx/TensorReader.h"
#include "core/formats/onnx/Wire.h"
#include "core/graph/Containers.h"

namespace tensorscope {
namespace {

/// The messages of the tensors.
std::optional<std::vector<std::string_view>> tensorsInContainer(std::string_view bytes, const Value& value)
{
    using namespace onnx;
    // Field 1 is a container's name, but a tensor's sizes; and only a tensor has the later fields.
    for (Message message(bytes); message.next(); message.skip()) {
        if (message.tag() >= TensorField::Name || message.tag_and_type() == integerField(TensorField::Sizes))
            fail("it holds a bare tensor, but {} is {} {}", value.name, isOptional(value) ? "an" : "a",
                value.foreignType);
    }
    if (isOptional(value)) {
        const auto held = textsOf(bytes, isSequence(value) ? ContainerField::Sequence : ContainerField::Tensor);
        if (held.empty()
            && textsOf(bytes, ContainerField::Tensor).size() + textsOf(bytes, ContainerField::Sequence).size() > 0)
            fail("it holds another kind of value than {}, which is an {}", value.name, value.foreignType);
        if (held.empty())
            return std::nullopt;
        if (!isSequence(value))
            return std::vector{held.back()};
        bytes = held.back();
    }
    if (integerOf(bytes, ContainerField::Kind) > ContainerField::tensorKind)
        fail("its items are no tensors");
    return textsOf(bytes, ContainerField::Tensor);
}

} // namespace

std::optional<std::vector<Data>> readOnnxTensors(const std::filesystem::path& path, const Value& value)
{
    if (!isSequence(value) && !isOptional(value))
        return std::vector{readOnnxTensor(path)};
    const auto source = std::make_shared<const Source>(path);
    std::optional<std::vector<Value>> stored;
    source->view([&](std::string_view bytes) {
        naming(path, [&] {
            try {
                const auto messages = tensorsInContainer(bytes, value);
                if (!messages)
                    return;
                const onnx::TensorReader reader(source, bytes);
                stored.emplace();
                for (const auto message : *messages)
                    stored->push_back(reader.read(message));
            } catch (const protozero::exception&) {
                fail("this is no ONNX {}, or a truncated one", value.foreignType);
            }
        });
    });
    if (!stored)
        return std::nullopt;
    std::vector<Data> tensors;
    for (const auto& each : *stored) {
        if (!each.constant)
            fail("{}: it holds no numbers, but a tensor of type {}", path.string(), each.foreignType);
        tensors.push_back(each.constant->load());
    }
    return tensors;
}

} // namespace tensorscope
