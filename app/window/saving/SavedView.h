#pragma once

#include "app/window/state/Debugger.h"

namespace tensorscope {

/// The open groups, the selection and the breakpoints of the open model.
inline ResolvedView currentView(const Folding& folding, const Selection& selection, const Debugger& debugger)
{
    return {folding.expansion(), selection.entry(), debugger.breakpointsWithCondition()};
}

inline ViewState captureView(
    const Document& document, const Folding& folding, const Selection& selection, const Debugger& debugger)
{
    return nameView(*document.analysis(), currentView(folding, selection, debugger));
}

/// Sets them in a model that has just opened. Gives what does not fit it.
inline std::vector<std::string> restoreView(
    const ViewState& named, const Document& document, Folding& folding, Selection& selection, Debugger& debugger)
{
    auto view = resolveView(*document.analysis(), named);
    if (view.expansion)
        folding.setExpansion(*view.expansion);
    debugger.setBreakpoints(view.breakpoints);
    selection.select(view.selection, false);
    return std::move(view.misfits);
}

} // namespace tensorscope
