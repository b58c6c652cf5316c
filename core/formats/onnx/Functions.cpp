#include "core/formats/onnx/Functions.h"

#include "core/formats/onnx/Schema.h"
#include "core/formats/onnx/Wire.h"

#include <algorithm>

namespace tensorscope::onnx {

std::string vocabularyOf(std::string_view domain)
{
    return domain.empty() || domain == "ai.onnx" ? "onnx" : std::string(domain);
}

Versions readOpsets(std::string_view message, std::uint32_t field)
{
    Versions versions;
    for (const auto opset : textsOf(message, field)) {
        auto& version = versions[vocabularyOf(textOf(opset, OpsetField::Domain))];
        version = static_cast<int>(std::clamp<std::int64_t>(integerOf(opset, OpsetField::Version), version, 1'000'000));
    }
    return versions;
}

Functions::Functions(std::string_view model)
{
    for (const auto function : textsOf(model, ModelField::Functions)) {
        m_functions[{textOf(function, FunctionField::Domain), textOf(function, FunctionField::Name),
            textOf(function, FunctionField::Overload)}] = function;
    }
}

std::string_view Functions::calledBy(std::string_view node) const
{
    if (m_functions.empty())
        return {};
    const auto found = m_functions.find(
        {textOf(node, NodeField::Domain), textOf(node, NodeField::Op), textOf(node, NodeField::Overload)});
    return found == m_functions.end() ? std::string_view() : found->second;
}

Frame::Frame(const Frame& caller, std::string_view node, std::string_view function, std::string callPrefix)
    : versions(readOpsets(function, FunctionField::Opset)), prefix(std::move(callPrefix))
{
    versions.insert(caller.versions.begin(), caller.versions.end());
    const auto inputs = textsOf(node, NodeField::Input);
    for (std::size_t i = 0; const auto formal : textsOf(function, FunctionField::Input))
        names[formal] = i < inputs.size() ? caller.nameOf(inputs[i++]) : "";
    const auto outputs = textsOf(node, NodeField::Output);
    for (std::size_t i = 0; const auto formal : textsOf(function, FunctionField::Output)) {
        const auto actual = i < outputs.size() ? caller.nameOf(outputs[i++]) : "";
        if (!actual.empty() && !names.emplace(formal, actual).second)
            copies.emplace_back(names[formal], actual);
    }
    for (const auto usual : textsOf(function, FunctionField::Defaults))
        arguments[textOf(usual, AttributeField::Name)] = {usual, this};
    for (const auto attribute : textsOf(node, NodeField::Attribute)) {
        if (const auto given = caller.resolve(attribute); !given.attribute.empty())
            arguments[textOf(attribute, AttributeField::Name)] = given;
    }
}

std::string Frame::nameOf(std::string_view name) const
{
    const auto found = names.find(name);
    return found != names.end() ? found->second : name.empty() ? "" : prefix + std::string(name);
}

Frame::Argument Frame::resolve(std::string_view attribute) const
{
    const auto reference = textOf(attribute, AttributeField::Reference);
    if (reference.empty())
        return {attribute, this};
    const auto found = arguments.find(reference);
    return found == arguments.end() ? Argument() : found->second;
}

} // namespace tensorscope::onnx
