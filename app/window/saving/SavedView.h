#pragma once

#include "app/window/state/Debugger.h"
#include "core/session/Workspace.h"

namespace tensorscope {

/// The open groups, the selection and the breakpoints of the open model.
ViewState captureView(
    const Document& document, const Folding& folding, const Selection& selection, const Debugger& debugger);

/// Sets them in a model that has just opened. Gives the breakpoints' names that it does not have.
QStringList restoreView(
    const ViewState& view, const Document& document, Folding& folding, Selection& selection, Debugger& debugger);

} // namespace tensorscope
