#include "core/session/Breakpoints.h"

#include "core/formats/Text.h"

#include <unordered_map>

namespace tensorscope {
namespace {

/// A layer's own name, or else the entry's path. Where two would be alike, the later gets a number.
std::vector<std::string> entryNames(const Analysis& analysis)
{
    const auto& outline = *analysis.outline;
    std::vector<std::string> names;
    std::unordered_map<std::string, int> uses;
    for (EntryId id = 0; id < outline.size(); ++id) {
        const auto name = outline[id].kind == Outline::Kind::Layer ? analysis.graph().layer(outline[id].layer).name
                                                                   : outline.path(id);
        const auto use = ++uses[name];
        names.push_back(use > 1 ? fmt::format("{} #{}", name, use) : name);
    }
    return names;
}

} // namespace

void Breakpoints::toggle(const Outline& outline, EntryId entry, bool isCollapsed)
{
    if (entry <= Outline::root || entry >= outline.size() || outline[entry].layerCount == 0)
        return;
    const auto end = isCollapsed ? outline[entry].end : entry + 1;
    if (std::erase_if(entries, [&](EntryId each) { return each >= entry && each < end; }) == 0)
        entries.insert(entry);
}

void Breakpoints::setCondition(const std::string& text)
{
    condition = trimmed(text).empty() ? nullptr : std::make_shared<const Query>(text);
}

bool Breakpoints::lieBetween(const Outline& outline, EntryId from, EntryId to) const
{
    for (auto entry = to; entry != noEntry && !outline.contains(entry, from); entry = outline[entry].parent) {
        if (entries.contains(entry))
            return true;
    }
    return false;
}

ViewState nameView(const Analysis& analysis, const ResolvedView& view)
{
    const auto names = entryNames(analysis);
    ViewState named{.selection = view.selection == noEntry ? "" : names[view.selection],
        .condition = view.breakpoints.conditionText()};
    if (view.expansion)
        named.expanded.emplace();
    for (std::size_t id = 1; view.expansion && id < names.size(); ++id) {
        if ((*view.expansion)[id])
            named.expanded->push_back(names[id]);
    }
    for (const auto entry : view.breakpoints.entries)
        named.breakpoints.push_back(names[entry]);
    return named;
}

ResolvedView resolveView(const Analysis& analysis, const ViewState& view)
{
    const auto& outline = *analysis.outline;
    std::unordered_map<std::string, EntryId> entries;
    std::unordered_map<std::string, EntryId> groups;
    for (EntryId id = 0; const auto& name : entryNames(analysis)) {
        if (outline[id].kind == Outline::Kind::Group)
            groups.emplace(plainPath(name), id);
        entries[name] = id++;
    }
    // A module is found however its path was divided into groups. Any other name gives the root.
    const auto entryOf = [&](const std::string& name) {
        return entries.contains(name) ? entries[name] : groups[plainPath(name.substr(0, name.rfind(" #")))];
    };
    const auto selection = entryOf(view.selection);
    ResolvedView resolved{.selection = selection == Outline::root ? noEntry : selection};
    if (view.expanded) {
        resolved.expansion.emplace(outline.size())[Outline::root] = true;
        for (const auto& name : *view.expanded)
            (*resolved.expansion)[entryOf(name)] = outline[entryOf(name)].kind == Outline::Kind::Group;
    }
    for (const auto& name : view.breakpoints) {
        if (const auto id = entryOf(name); id != Outline::root && outline[id].layerCount > 0)
            resolved.breakpoints.entries.insert(id);
        else
            resolved.misfits.push_back("the model has no " + name + " for a breakpoint");
    }
    try {
        resolved.breakpoints.setCondition(view.condition);
    } catch (const Error& error) {
        resolved.misfits.emplace_back(error.what());
    }
    return resolved;
}

} // namespace tensorscope
