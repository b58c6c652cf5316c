#include "core/session/Analysis.h"

#include "core/formats/Text.h"

namespace tensorscope {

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

EntryId entryNamed(const Graph& graph, const Outline& outline, const std::string& name)
{
    if (const auto layer = graph.findLayer(name); layer != noLayer)
        return outline.entryOf(layer);
    if (const auto value = graph.findValue(name); value != noValue) {
        const auto& consumers = graph.value(value).consumers;
        const auto source = outline.sourceOf(value);
        return source != noEntry || consumers.empty() ? source : outline.entryOf(consumers.front());
    }
    const auto plain = [](const std::string& path) { return replaced(replaced(path, " ", ""), ".", "/"); };
    for (EntryId id = 1; id < outline.size(); ++id) {
        if (plain(outline.path(id)) == plain(name))
            return id;
    }
    return noEntry;
}

} // namespace tensorscope
