#include "app/window/saving/SavedView.h"

#include "app/desktop/Strings.h"

#include <QHash>

namespace tensorscope {

namespace {

/// A layer's own name, or else the entry's path. Where two would be alike, the later gets a number.
QStringList entryNames(const Analysis& analysis)
{
    const auto& outline = *analysis.outline;
    QStringList names;
    QHash<QString, int> uses;
    for (EntryId id = 0; id < outline.size(); ++id) {
        const bool isLayer = outline[id].kind == Outline::Kind::Layer;
        const auto name = toQt(isLayer ? analysis.graph().layer(outline[id].layer).name : outline.path(id));
        const auto use = ++uses[name];
        names.push_back(use > 1 ? QString("%1 #%2").arg(name, QString::number(use)) : name);
    }
    return names;
}

} // namespace

ViewState captureView(
    const Document& document, const Folding& folding, const Selection& selection, const Debugger& debugger)
{
    const auto names = entryNames(*document.analysis());
    ViewState view{
        .expanded = QStringList(), .selection = names.value(selection.entry()), .condition = debugger.condition()};
    for (EntryId id = 1; id < names.size(); ++id) {
        if (folding.expansion()[id])
            view.expanded->push_back(names[id]);
    }
    for (const auto entry : debugger.breakpoints())
        view.breakpoints.push_back(names[entry]);
    return view;
}

QStringList restoreView(
    const ViewState& view, const Document& document, Folding& folding, Selection& selection, Debugger& debugger)
{
    const auto& outline = *document.analysis()->outline;
    QHash<QString, EntryId> entries;
    for (const auto& name : entryNames(*document.analysis()))
        entries.insert(name, static_cast<EntryId>(entries.size()));
    if (view.expanded) {
        Expansion expansion(outline.size());
        expansion[Outline::root] = folding.expansion()[Outline::root];
        for (const auto& name : *view.expanded) {
            if (const auto id = entries.value(name, Outline::root); id != Outline::root)
                expansion[id] = outline[id].kind == Outline::Kind::Group;
        }
        folding.setExpansion(std::move(expansion));
    }
    QStringList missing;
    std::set<EntryId> breakpoints;
    for (const auto& name : view.breakpoints) {
        if (const auto id = entries.value(name, Outline::root); id != Outline::root && outline[id].layerCount > 0)
            breakpoints.insert(id);
        else
            missing.push_back(name);
    }
    debugger.setBreakpoints(std::move(breakpoints));
    debugger.setCondition(view.condition);
    selection.select(entries.value(view.selection, noEntry), false);
    return missing;
}

} // namespace tensorscope
