#include "core/formats/tflite/Metadata.h"

#include "core/formats/Archive.h"
#include "core/formats/Files.h"
#include "core/formats/Labels.h"
#include "core/formats/Text.h"
#include "core/formats/tflite/FlatTable.h"

#include <fmt/ranges.h>

// The numbers of the fields are those of the metadata's own schema.
namespace tensorscope::tflite {
namespace {

void applyNormalisation(const FlatTable& input, Model& model)
{
    constexpr std::uint8_t normalisation = 1;
    constexpr std::uint8_t picture = 2;
    if (const auto kind = input.table(3).number<std::uint8_t>(0); kind != picture && kind != 0)
        return;
    for (const auto& step : input.tables(4)) {
        if (step.number<std::uint8_t>(0) != normalisation)
            continue;
        for (const auto& [field, key] : {std::pair(0, "mean"), std::pair(1, "std")}) {
            auto numbers = step.table(1).numbers<float, double>(field);
            for (auto& number : numbers)
                number /= 255;
            model.metadata[key] = fmt::format("[{}]", fmt::join(numbers, ", "));
        }
    }
}

constexpr int kindOfFile = 2;

/// The files of the first output that has names for the positions along its axis, or for its values.
std::vector<FlatTable> labelFilesOf(const FlatTable& subgraph)
{
    constexpr std::int8_t axisLabels = 2;
    constexpr std::int8_t valueLabels = 3;
    for (const auto& output : subgraph.tables(3)) {
        auto files = output.tables(6);
        std::erase_if(files, [](const FlatTable& file) {
            const auto kind = file.number<std::int8_t>(kindOfFile);
            return kind != axisLabels && kind != valueLabels;
        });
        if (!files.empty())
            return files;
    }
    return {};
}

/// Each line is a class, whatever it holds.
Labels labelsByLine(const std::string& text)
{
    Labels labels;
    for (const auto line : std::views::split(std::string_view(text).substr(0, text.find_last_not_of("\r\n") + 1), '\n'))
        labels.emplace_back(trimmed(std::string(line.begin(), line.end())));
    return labels;
}

} // namespace

void applyMetadata(std::string_view metadata, const std::shared_ptr<const Source>& source, Model& model)
{
    constexpr std::uint64_t longestLabels = 1U << 26U;
    FlatFile file(metadata);
    const auto root = FlatTable::rootOf(file);
    model.description = root.words(1);
    for (const auto& [field, key] :
        {std::pair(0, "name"), std::pair(2, "version"), std::pair(4, "author"), std::pair(5, "license")}) {
        if (auto words = root.words(field); !words.empty())
            model.metadata[key] = std::move(words);
    }
    const auto subgraphs = root.tables(3);
    if (subgraphs.empty())
        return;
    if (const auto inputs = subgraphs[0].tables(2); !inputs.empty())
        applyNormalisation(inputs[0], model);
    const auto labelFiles = labelFilesOf(subgraphs[0]);
    if (const auto name = labelFiles.empty() ? "" : labelFiles.front().text(0); !name.empty()) {
        const Archive files(source);
        if (files.sizeOf(name) > longestLabels)
            fail("its part {} is too long to be class names", name);
        setLabels(model, labelsByLine(decodeText(files.whole(name))));
    }
}

void withdrawLabels(std::string_view metadata, std::span<std::byte> model)
{
    const auto stored = model.subspan(asText(model).find(metadata), metadata.size());
    FlatFile file(metadata);
    for (const auto& labels : labelFilesOf(FlatTable::rootOf(file).tables(3).front()))
        stored[labels.offsetOf(kindOfFile)] = std::byte{0};
}

} // namespace tensorscope::tflite
