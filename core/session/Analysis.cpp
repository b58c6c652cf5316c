#include "core/session/Analysis.h"

#include "core/formats/Text.h"
#include "core/graph/Decoder.h"
#include "core/language/Logits.h"

namespace tensorscope {
namespace {

/// In values of [batch, heads, positions, channels].
Shape regionOfHead(std::int64_t head)
{
    return {Change::all, head, Change::all, Change::all};
}

} // namespace

Analysis Analyser::operator()(const std::shared_ptr<const Model>& model, const InputShapes& shapes) const
{
    const auto all = completeShapes(model->graph, shapes);
    Analysis analysis{model, std::make_shared<Outline>(model->graph), inferShapes(model, registry, host, all)};
    analysis.symbols = symbolicShapes(model, registry, host, all, analysis.inferred);
    return analysis;
}

std::shared_ptr<const Analysis> Analyser::operator()(EditedModel edits, const InputShapes& shapes) const
{
    auto analysis = std::make_shared<Analysis>((*this)(edits.model, shapes));
    analysis->edits = std::make_shared<const EditedModel>(std::move(edits));
    return analysis;
}

std::shared_ptr<const Analysis> Analyser::refit(
    std::shared_ptr<const Analysis> analysis, const InputShapes& shapes) const
{
    const auto& values = analysis->inferred.record.values;
    const auto fits = [&](const auto& entry) {
        return values[entry.first].type && values[entry.first].type->shape == entry.second;
    };
    if (values.size() == analysis->graph().values.size() && std::ranges::all_of(shapes, fits))
        return analysis;
    auto other = std::make_shared<Analysis>(*analysis);
    other->inferred = inferShapes(other->model, registry, host, shapes);
    other->symbols.clear();
    other->axes = GraphAxes(other->graph(), other->inferred.record);
    return other;
}

Change silencingOf(const Analysis& analysis, std::int64_t block, std::int64_t head)
{
    const auto& blocks = decoderOf(*analysis.model, "silencing a head").blocks;
    const auto id =
        block >= 0 && block < std::ssize(blocks) ? analysis.graph().findValue(blocks[block].heads) : noValue;
    const auto type = id == noValue ? std::nullopt : analysis.inferred.record.values[id].type;
    if (!type || head < 0 || head >= type->shape[1])
        fail("{} has no head {} in block {}; both count from 0", analysis.model->name, head, block);
    return {Change::Kind::Zero, blocks[block].heads, type->dtype, type->shape, regionOfHead(head)};
}

bool isSilenced(const Analysis& analysis, std::int64_t block, std::int64_t head)
{
    return std::ranges::any_of(analysis.changes(), [&](const Change& change) {
        return change.kind == Change::Kind::Zero && change.target == analysis.model->decoder->blocks[block].heads
            && change.region == regionOfHead(head);
    });
}

std::string plainPath(const std::string& path)
{
    return replaced(replaced(path, " ", ""), ".", "/");
}

EntryId entryNamed(const Graph& graph, const Outline& outline, const std::string& name)
{
    if (const auto layer = graph.findLayer(name); layer != noLayer)
        return outline.entryOf(layer);
    if (const auto value = graph.findValue(name); value != noValue) {
        const auto& consumers = graph.value(value).consumers;
        const auto source = outline.sourceOf(value);
        return source != noEntry || consumers.empty() ? source : outline.entryOf(consumers.front());
    }
    for (EntryId id = 1; id < outline.size(); ++id) {
        if (plainPath(outline.path(id)) == plainPath(name))
            return id;
    }
    return noEntry;
}

} // namespace tensorscope
