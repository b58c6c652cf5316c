#include "core/formats/Opening.h"

#include "core/formats/Files.h"
#include "core/formats/language/Tokenizers.h"
#include "core/formats/onnx/ExternalFiles.h"

#include <iostream>

namespace tensorscope {
namespace {

std::filesystem::path firstFileOf(const std::filesystem::path& path)
{
    for (const auto* format : isFolder(path) ? formats() : decltype(formats())()) {
        if (auto file = format->fileIn != nullptr ? format->fileIn(path) : ""; !file.empty())
            return file;
    }
    return path;
}

/// Null for a pipe, which a look would empty.
std::shared_ptr<const Source> storedSource(const std::filesystem::path& file)
{
    std::error_code problem;
    return is_regular_file(file, problem) ? std::make_shared<const Source>(file) : nullptr;
}

void addIfPresent(
    std::vector<std::filesystem::path>& files, const onnx::ExternalFiles& beside, const std::string& location)
try {
    files.push_back(beside.resolve(location));
} catch (const Error&) {
    // Whoever needs it says that it is missing.
    return;
}

} // namespace

std::shared_ptr<const Source> sourceOfModel(const std::filesystem::path& path, const Platform& platform)
{
    if (path == "-")
        return std::make_shared<const Source>(std::cin, "standard input");
    return isBuiltIn(path) ? platform.builtIn(path) : std::make_shared<const Source>(firstFileOf(path));
}

ModelFile openModelFile(const std::shared_ptr<const Source>& source, const OpenOptions& options)
{
    ModelFile file{.format = &formatOf(*source), .source = source};
    if (options.refusesWeights && file.format->holds == Format::Holds::Weights)
        fail("{}: it {}{}", source->name(), file.format->whyItCannotRun, *options.refusesWeights);
    auto model = file.format->read(file, options);
    if (options.refusesWeights && file.format->holds == Format::Holds::Weights)
        fail("{}: {}", source->name(), model.metadata[caveatKey]);
    model.format = file.format;
    file.tokenizer = options.tokenizer;
    if (!options.tokenizer.empty() || !model.tokenizer)
        model.tokenizer =
            options.tokenizer.empty() ? language::tokenizerBeside(source->path()) : openTokenizer(options.tokenizer);
    file.model = std::make_shared<const Model>(std::move(model));
    return file;
}

ModelFile openModelFile(const std::filesystem::path& path, const OpenOptions& options)
{
    auto opened = openModelFile(sourceOfModel(path, *options.platform), options);
    opened.file = path;
    return opened;
}

const Format* formatAt(const std::filesystem::path& path)
try {
    const auto source = storedSource(firstFileOf(path));
    return source ? &formatOf(*source) : nullptr;
} catch (const Error&) {
    return nullptr;
}

std::vector<std::filesystem::path> filesOfModel(const std::filesystem::path& model)
{
    std::vector files{model};
    try {
        files = {firstFileOf(model)};
        const auto source = storedSource(files.front());
        const auto companions = source ? formatOf(*source).companions : nullptr;
        for (const auto& location : companions != nullptr ? companions(source) : std::set<std::string>())
            addIfPresent(files, onnx::ExternalFiles(source), location);
    } catch (const Error&) {
        // Whoever opens it says what is wrong.
        return files;
    }
    return files;
}

} // namespace tensorscope
