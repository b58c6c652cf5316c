#include "app/window/state/Debugger.h"

namespace tensorscope {

Debugger::Debugger(
    Jobs& jobs, Document& document, InputList& inputs, DeviceList& devices, Selection& selection, Folding& folding)
    : m_jobs(jobs), m_document(document), m_inputs(inputs), m_devices(devices), m_selection(selection),
      m_folding(folding), m_pass(std::make_shared<ForwardPass>(document.registry()))
{
    connect(&document, &Document::closing, this, [this] {
        clearBreakpoints();
        stop();
        m_facts.reset();
        m_jobs.post({Jobs::Lane::Engine, &m_jobs, "Closing"}, [pass = m_pass](Ticket&) { pass->prepare({}); });
    });
    connect(&document, &Document::replaced, this, [this] {
        if (m_document.opening().run)
            forward();
    });
    connect(&document, &Document::studyChanged, this, [this] {
        if (!m_snapshot)
            publish(nullptr);
    });
    connect(&inputs, &InputList::settled, this, &Debugger::resume);
    connect(&devices, &DeviceList::settled, this, &Debugger::resume);
    connect(&jobs, &Jobs::cancelled, this, [this] { m_waiting.clear(); });
}

Setup Debugger::setup() const
{
    return {m_document.study(), m_inputs.prepared(), m_devices.backend()};
}

void Debugger::send(Command command)
{
    if (m_inputs.isPreparing() || m_devices.isStarting()) {
        m_waiting.push_back(std::move(command));
        return;
    }
    if (!m_inputs.prepared())
        return;
    m_sent = setup();
    m_jobs.post(
        {Jobs::Lane::Engine, this, "Running forward"},
        [pass = m_pass, setup = m_sent, action = command.action](Ticket& ticket) {
            pass->prepare(setup);
            action(*pass, ticket);
            return pass->snapshot();
        },
        [this, what = command.follow](const auto& snapshot) {
            publish(snapshot);
            follow(what);
        });
}

void Debugger::resume()
{
    if (m_inputs.isPreparing() || m_devices.isStarting())
        return;
    if (m_sent.study && m_sent != setup()) {
        m_jobs.drop(this);
        const auto place = m_snapshot ? m_snapshot->next : noLayer;
        send({[place](ForwardPass& pass, Ticket& ticket) { pass.runAgainUpTo(place, ticket); }});
    }
    for (auto& command : std::exchange(m_waiting, {}))
        send(std::move(command));
}

void Debugger::publish(std::shared_ptr<const Snapshot> snapshot)
{
    m_snapshot = std::move(snapshot);
    m_facts = partOf(m_snapshot, &Snapshot::facts);
    if (!m_facts && m_document.isOpen())
        m_facts = std::make_shared<std::vector<Facts>>(gatherFacts(*m_document.study(), nullptr));
    Q_EMIT changed();
}

void Debugger::follow(Follow what)
{
    const auto& outline = *m_document.study()->outline;
    const auto last = m_snapshot->last == noLayer ? noEntry : outline.entryOf(m_snapshot->last);
    if (what == Follow::Last) {
        m_selection.select(last != noEntry ? m_folding.visible(last) : m_folding.visible(nextEntry()));
    } else if (what == Follow::Outcome && isPaused()) {
        m_selection.select(nextEntry());
    } else if (what == Follow::Outcome && m_selection.entry() == noEntry) {
        // A first run should show something: the work of the first layer with weights is the easiest to recognise.
        const auto& parameters = m_document.study()->survey.layerParameters;
        const auto first = std::ranges::find_if(parameters, [](auto count) { return count > 0; });
        m_selection.select(m_folding.visible(
            first == parameters.end() ? last : outline.entryOf(static_cast<LayerId>(first - parameters.begin()))));
    }
}

EntryId Debugger::nextEntry() const
{
    return isPaused() ? m_document.study()->outline->entryOf(m_snapshot->next) : noEntry;
}

void Debugger::forward()
{
    send({[stops = m_breakpoints](ForwardPass& pass, Ticket& ticket) { pass.run(stops, ticket); }, Follow::Outcome});
}

void Debugger::step()
{
    send({[shown = m_folding.expansion(), stops = m_breakpoints](
              ForwardPass& pass, Ticket& ticket) { pass.step(shown, stops, ticket); },
        Follow::Last});
}

void Debugger::stepBack()
{
    if (m_sent.study)
        send({[shown = m_folding.expansion()](ForwardPass& pass, Ticket&) { pass.stepBack(shown); }, Follow::Last});
}

void Debugger::stepInto()
{
    if (!m_document.isOpen())
        return;
    auto next = nextEntry();
    const auto& study = *m_document.study();
    for (LayerId id = 0; next == noEntry && id < std::ssize(study.graph().layers); ++id)
        next = study.outline->entryOf(id);
    m_folding.setExpanded(m_folding.visible(next), true);
    step();
}

void Debugger::stop()
{
    m_jobs.drop(this);
    m_waiting.clear();
    m_sent = {};
    // The lane owns this job, so that dropping the debugger's next ones leaves it be.
    m_jobs.post({Jobs::Lane::Engine, &m_jobs, "Stopping"}, [pass = m_pass](Ticket&) { pass->stop(); });
    publish(nullptr);
}

void Debugger::toggleBreakpoint(int entry)
{
    if (!m_document.isOpen())
        return;
    const auto& outline = *m_document.study()->outline;
    if (entry <= Outline::root || entry >= outline.size() || outline[entry].layerCount == 0)
        return;
    // A collapsed group shows the mark of any breakpoint inside it, so a click there clears them all.
    const auto end = m_folding.expansion()[entry] ? entry + 1 : outline[entry].end;
    if (std::erase_if(m_breakpoints, [&](EntryId each) { return each >= entry && each < end; }) == 0)
        m_breakpoints.insert(entry);
    Q_EMIT breakpointsChanged();
}

void Debugger::clearBreakpoints()
{
    m_breakpoints.clear();
    Q_EMIT breakpointsChanged();
}

} // namespace tensorscope
