#pragma once

#include "core/session/Query.h"

namespace tensorscope {

/// Where the passes pause.
struct Breakpoints {
    /// Layers and groups, before which either pass pauses.
    std::set<EntryId> entries;
    /// At which any layer pauses: the backward pass if it is about gradients, else the forward one. May be null.
    std::shared_ptr<const Query> condition;

    /// Sets one on a layer or a group, or clears it, and with a collapsed group's all those inside.
    void toggle(const Outline& outline, EntryId entry, bool isCollapsed = false);
    /// Fails as Query does. A blank text clears it.
    void setCondition(const std::string& text);
    std::string conditionText() const { return condition ? condition->text() : ""; }
    const Query* conditionOf(bool backward) const
    {
        return condition && condition->isOfGradients() == backward ? condition.get() : nullptr;
    }
    /// Whether going from one entry to another enters one that has a breakpoint.
    bool lieBetween(const Outline& outline, EntryId from, EntryId to) const;
};

/// What is marked and shown of a model. Entries go by their names, so it outlives a change to the model.
struct ViewState {
    std::optional<std::vector<std::string>> expanded;
    std::string selection;
    std::vector<std::string> breakpoints;
    std::string condition;
};

/// The same by one outline's entries.
struct ResolvedView {
    std::optional<Expansion> expansion;
    EntryId selection = noEntry;
    Breakpoints breakpoints;
    /// What was left out, each as a clause.
    std::vector<std::string> misfits;
};

ViewState nameView(const Analysis& analysis, const ResolvedView& view);
ResolvedView resolveView(const Analysis& analysis, const ViewState& view);

} // namespace tensorscope
