#pragma once

#include "app/window/lessons/Course.h"
#include "app/window/lessons/Quiz.h"
#include "app/window/playground/PlotPlayer.h"
#include "app/window/playground/ScalarStep.h"
#include "app/window/playground/TraceView.h"

namespace tensorscope {

/// Owns the playground's objects, and hands them to QML.
class Playground : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(tensorscope::ScriptDocument* document READ document CONSTANT)
    Q_PROPERTY(tensorscope::ControlList* controls READ controls CONSTANT)
    Q_PROPERTY(tensorscope::ScriptRunner* script READ script CONSTANT)
    Q_PROPERTY(tensorscope::TraceView* trace READ trace CONSTANT)
    Q_PROPERTY(tensorscope::PlotPlayer* player READ player CONSTANT)
    Q_PROPERTY(tensorscope::Course* course READ course CONSTANT)
    Q_PROPERTY(tensorscope::Quiz* quiz READ quiz CONSTANT)
    Q_PROPERTY(tensorscope::ScalarStep* scalars READ scalars CONSTANT)

public:
    Playground(const Collaborators& collaborators, Jobs& jobs, DeviceList& devices, CardState& card, GraphState& graph,
        BodyTrail& trail, Prompt& prompt)
        : m_scriptDocument(jobs),
          m_script(jobs, m_scriptDocument, m_controls, devices, prompt, [this] { return m_trace.isSettling(); }),
          m_trace(collaborators, m_scriptDocument, m_script, graph, trail), m_course(jobs, m_scriptDocument, m_answers),
          m_scalars(collaborators, card)
    {
        connect(&m_trace, &TraceView::settlingChanged, &m_script, &ScriptRunner::startIfDue, Qt::QueuedConnection);
    }

    ScriptDocument* document() { return &m_scriptDocument; }
    ControlList* controls() { return &m_controls; }
    ScriptRunner* script() { return &m_script; }
    TraceView* trace() { return &m_trace; }
    PlotPlayer* player() { return &m_player; }
    Course* course() { return &m_course; }
    Quiz* quiz() { return &m_quiz; }
    ScalarStep* scalars() { return &m_scalars; }

private:
    ScriptDocument m_scriptDocument;
    ControlList m_controls{m_scriptDocument};
    ScriptRunner m_script;
    TraceView m_trace;
    PlotPlayer m_player{m_scriptDocument, m_script};
    KeptAnswers m_answers;
    Course m_course;
    Quiz m_quiz{m_scriptDocument, m_script, m_answers};
    ScalarStep m_scalars;
};

} // namespace tensorscope
