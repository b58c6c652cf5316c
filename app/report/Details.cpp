#include "app/report/Details.h"

#include "app/desktop/Strings.h"
#include "core/formats/Format.h"
#include "core/inspect/Figures.h"

#include <algorithm>
#include <set>

namespace tensorscope {
namespace {

constexpr qsizetype longestValue = 2000;
constexpr std::size_t longestList = 100;

std::string shortened(const std::string& text, qsizetype letters)
{
    const auto whole = toQt(text);
    return whole.size() > letters ? whole.left(letters).toStdString() + "…" : text;
}

void add(DetailSection& section, std::string name, const std::string& value)
{
    if (!value.empty() && section.rows.size() < longestList)
        section.rows.emplace_back(std::move(name), shortened(value, longestValue));
}

DetailSection tensorSection(
    std::string title, const Analysis& analysis, const RunRecord* run, std::span<const ValueId> ids)
{
    DetailSection section{std::move(title)};
    for (const auto id : ids) {
        const auto& value = analysis.graph().value(id);
        const auto* type = typeOf(analysis, run, id);
        add(section, value.name, type != nullptr ? typeText(*type) : declaredShapeText(value));
    }
    return section;
}

DetailSection costSection(const Facts& facts)
{
    DetailSection section{"Cost"};
    add(section, "Time", facts.layersDone > 0 ? timeText(facts.milliseconds) : "");
    add(section, "Work", facts.flops > 0 ? flopsText(facts.flops) : "");
    if (facts.flops > 0 && facts.milliseconds > 0)
        add(section, "Rate", flopsText(1000 * facts.flops / facts.milliseconds) + "/s");
    add(section, "Read and written", facts.bytes > 0 ? bytesText(facts.bytes) : "");
    add(section, "Parameters", facts.parameters > 0 ? countText(facts.parameters) : "");
    add(section, "Activations", facts.activationBytes > 0 ? bytesText(facts.activationBytes) : "");
    return section;
}

std::vector<DetailSection> withoutEmpty(std::vector<DetailSection> sections)
{
    std::erase_if(sections, [](const DetailSection& section) { return section.rows.empty(); });
    return sections;
}

} // namespace

std::vector<DetailSection> detailsOf(const Analysis& analysis)
{
    const auto& model = *analysis.model;
    DetailSection about{"Model"};
    add(about, "Format", model.format != nullptr ? std::string(model.format->name) : "");
    add(about, "Made by", model.producer);
    for (const auto& [vocabulary, version] : model.vocabularies)
        add(about, "Operator set", fmt::format("{} {}", vocabulary, version));
    add(about, "Description", model.description);
    DetailSection metadata{"Metadata"};
    for (const auto& [name, value] : model.metadata) {
        // These are notes from one program to another.
        if (!name.starts_with("tensorscope.") && !name.starts_with("pkg.torch."))
            add(metadata, name, shortened(value, 200));
    }
    return withoutEmpty({about, tensorSection("Inputs", analysis, nullptr, model.graph.inputs),
        tensorSection("Outputs", analysis, nullptr, model.graph.outputs), metadata});
}

std::vector<DetailSection> detailsOf(const Analysis& analysis, const RunRecord* run, const Facts& facts, EntryId entry)
{
    DetailSection identity{"Layer"};
    DetailSection attributes{"Attributes"};
    if (const auto& shown = (*analysis.outline)[entry]; shown.kind == Outline::Kind::Layer) {
        const auto& layer = analysis.graph().layer(shown.layer);
        add(identity, "Name", layer.name);
        add(identity, "Operator", fmt::format("{} ({} {})", layer.op, layer.vocabulary, layer.version));
        if (layer.source.file)
            add(identity, "Source", fmt::format("{}:{}", layer.source.file->path, layer.source.number));
        for (const auto& failure : (run != nullptr ? *run : analysis.inferred.record).failures)
            add(identity, "Problem", failure.layer == shown.layer ? failure.message : "");
        for (const auto& [name, attribute] : layer.attributes)
            add(attributes, name, attributeText(attribute));
    }
    const auto border = borderOf(analysis, entry);
    return withoutEmpty({identity, attributes, costSection(facts),
        tensorSection("Inputs", analysis, run, border.inputs), tensorSection("Weights", analysis, run, border.weights),
        tensorSection("Outputs", analysis, run, border.outputs)});
}

Border borderOf(const Analysis& analysis, EntryId entry)
{
    const auto& graph = analysis.graph();
    const auto& outline = *analysis.outline;
    Border border;
    std::set<ValueId> seen{noValue};
    const auto note = [&](std::vector<ValueId>& list, ValueId value) {
        if (seen.insert(value).second)
            list.push_back(value);
    };
    const auto leaves = [&](ValueId value) {
        return outline[entry].kind == Outline::Kind::Layer || std::ranges::count(graph.outputs, value) > 0
            || std::ranges::any_of(graph.value(value).consumers,
                [&](LayerId reader) { return !outline.contains(entry, outline.entryOf(reader)); });
    };
    note(border.outputs, outline[entry].value);
    for (auto id = entry; id < outline[entry].end; ++id) {
        if (outline[id].kind != Outline::Kind::Layer)
            continue;
        const auto& layer = graph.layer(outline[id].layer);
        for (const auto value : layer.reads()) {
            if (graph.value(value).constant)
                note(border.weights, value);
            else if (!outline.contains(entry, outline.sourceOf(value)))
                note(border.inputs, value);
        }
        for (const auto value : layer.outputs) {
            if (value != noValue && leaves(value))
                note(border.outputs, value);
        }
    }
    std::ranges::stable_partition(border.weights, [&](ValueId value) { return isParameter(graph, value); });
    return border;
}

} // namespace tensorscope
