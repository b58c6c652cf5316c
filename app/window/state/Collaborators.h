#pragma once

#include "app/window/state/Debugger.h"

namespace tensorscope {

/// The objects that the rest of the window's state is built on. A class that follows them has this as a private base.
class Collaborators {
public:
    Collaborators(Jobs& jobs, Document& document, InputList& inputs, DeviceList& devices, Selection& selection,
        Folding& folding, Debugger& debugger)
        : m_jobs(jobs), m_document(document), m_inputs(inputs), m_devices(devices), m_selection(selection),
          m_folding(folding), m_debugger(debugger)
    {
    }

protected:
    /// The open groups, the selection and the breakpoints of the open model.
    ResolvedView currentView() const
    {
        return {m_folding.expansion(), m_selection.entry(), m_debugger.breakpointsWithCondition()};
    }
    ViewState captureView() const { return nameView(*m_document.analysis(), currentView()); }

    /// Sets them in a model that has just opened. Gives what does not fit it.
    std::vector<std::string> restoreView(const ViewState& named)
    {
        auto view = resolveView(*m_document.analysis(), named);
        if (view.expansion)
            m_folding.setExpansion(*view.expansion);
        m_debugger.setBreakpoints(view.breakpoints);
        m_selection.select(view.selection, false);
        return std::move(view.misfits);
    }

    Jobs& m_jobs;
    Document& m_document;
    InputList& m_inputs;
    DeviceList& m_devices;
    Selection& m_selection;
    Folding& m_folding;
    Debugger& m_debugger;
};

} // namespace tensorscope
