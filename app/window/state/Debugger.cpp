#include "app/window/state/Debugger.h"

namespace tensorscope {

Debugger::Debugger(
    Jobs& jobs, Document& document, InputList& inputs, DeviceList& devices, Selection& selection, Folding& folding)
    : m_jobs(jobs), m_document(document), m_inputs(inputs), m_devices(devices), m_selection(selection),
      m_folding(folding), m_passes(std::make_shared<Passes>(document.registry()))
{
    connect(&document, &Document::closing, this, [this] {
        clearBreakpoints();
        stop();
        m_facts.reset();
        m_jobs.post(
            {Jobs::Lane::Engine, &m_jobs, "Closing"}, [passes = m_passes](Ticket&) { passes->forward.prepare({}); });
    });
    connect(&document, &Document::abandoned, this, [this] {
        m_jobs.post(
            {Jobs::Lane::Engine, &m_jobs, "Closing"}, [passes = m_passes](Ticket&) { passes->forward.disinherit(); });
    });
    connect(&document, &Document::replaced, this, [this] {
        if (m_document.opening().backward)
            backward();
        else if (m_document.opening().run)
            forward();
    });
    connect(&document, &Document::analysisChanged, this, [this] {
        if (!m_snapshot)
            publish(nullptr);
    });
    connect(&inputs, &InputList::settled, this, &Debugger::resume);
    connect(&devices, &DeviceList::settled, this, &Debugger::resume);
    connect(&devices, &DeviceList::reopened, this, [this] {
        if (!m_waiting.empty())
            resume();
    });
    connect(&jobs, &Jobs::cancelled, this, [this] { m_waiting.clear(); });
}

Setup Debugger::setup() const
{
    return {m_document.analysis(), m_inputs.prepared(), m_devices.backend(), m_memoryBudget};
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
        {Jobs::Lane::Engine, this, "Running"},
        [passes = m_passes, setup = m_sent, action = command.action](Ticket& ticket) {
            if (passes->forward.setup() != setup)
                passes->backward.stop();
            passes->forward.prepare(setup);
            // The passes may have moved before a failure, and the window must show where they are.
            QString failure;
            try {
                action(*passes, ticket);
            } catch (const Error& error) {
                failure = QString::fromUtf8(error.what());
            }
            if (!passes->forward.isStarted())
                fail("{}", failure.toStdString());
            return std::pair(std::make_shared<Snapshot>(passes->snapshot()), failure);
        },
        [this, what = command.follow](const auto& outcome) {
            publish(outcome.first);
            if (outcome.second.isEmpty())
                follow(what);
            else if (outcome.first->record.failures.empty()
                || outcome.second.toStdString() != outcome.first->record.failures.front().message)
                Q_EMIT m_jobs.problem(outcome.second);
            if (const auto position = std::exchange(m_nextSeek, {}))
                seek(*position);
        });
}

void Debugger::repeat(LayerId place, int steps)
{
    send({[place, steps](Passes& passes, Ticket& ticket) {
        passes.backward.stop();
        passes.forward.runAgainUpTo(place, ticket);
        if (steps >= 0) {
            passes.backward.start({}, ticket);
            passes.backward.seek(steps, ticket);
        }
    }});
}

void Debugger::replay(int steps)
{
    m_replayed = steps;
    repeat(noLayer, steps);
}

void Debugger::resume()
{
    if (m_inputs.isPreparing() || m_devices.isStarting())
        return;
    if (m_sent.analysis && m_sent != setup()) {
        m_jobs.drop(this);
        repeat(m_snapshot ? m_snapshot->next : noLayer,
            goesBackward()   ? (isPaused() ? stepsTaken() : INT_MAX)
                : m_snapshot ? -1
                             : m_replayed);
    }
    for (auto& command : std::exchange(m_waiting, {}))
        send(std::move(command));
}

void Debugger::publish(std::shared_ptr<const Snapshot> snapshot)
{
    m_snapshot = std::move(snapshot);
    m_facts = partOf(m_snapshot, &Snapshot::facts);
    if (!m_facts && m_document.isOpen())
        m_facts = std::make_shared<std::vector<Facts>>(gatherFacts(*m_document.analysis(), nullptr));
    Q_EMIT changed();
}

void Debugger::follow(Follow what)
{
    const auto& outline = *m_document.analysis()->outline;
    const auto latest = goesBackward() ? backprop()->last() : m_snapshot->last;
    const auto last = latest == noLayer ? noEntry : outline.entryOf(latest);
    if (what == Follow::Last) {
        m_selection.select(last != noEntry ? m_folding.visible(last) : m_folding.visible(nextEntry()));
    } else if (what == Follow::Outcome && isPaused()) {
        m_selection.select(nextEntry());
    } else if (what == Follow::Outcome && m_selection.entry() == noEntry) {
        // A first run should show something: the work of the first layer with weights is the easiest to recognise.
        const auto& parameters = m_document.analysis()->inferred.layerParameters;
        const auto first = std::ranges::find_if(parameters, [](auto count) { return count > 0; });
        m_selection.select(
            m_folding.visible(
                first == parameters.end() ? last : outline.entryOf(static_cast<LayerId>(first - parameters.begin()))),
            false);
    }
}

EntryId Debugger::nextEntry() const
{
    return isPaused() ? m_document.analysis()->outline->entryOf(nextLayer()) : noEntry;
}

LayerId Debugger::nextLayer() const
{
    return goesBackward() ? backprop()->next() : m_snapshot ? m_snapshot->next : noLayer;
}

void Debugger::forward()
{
    const auto action = [stops = m_breakpoints, condition = conditionOf(false)](Passes& passes, Ticket& ticket) {
        passes.backward.stop();
        passes.forward.run(stops, ticket, condition.get());
    };
    send({action, conditionOf(false) ? Follow::Last : Follow::Outcome});
}

void Debugger::backward()
{
    const auto action = [stops = m_breakpoints, condition = conditionOf(true)](Passes& passes, Ticket& ticket) {
        const bool starts = !passes.backward.isPaused();
        if (starts)
            passes.backward.start({}, ticket);
        passes.backward.run(stops, ticket, starts, condition.get());
    };
    send({action, Follow::Outcome});
}

void Debugger::differentiate(Target target)
{
    const auto action = [target = std::move(target)](Passes& passes, Ticket& ticket) {
        auto& pass = passes.backward;
        const auto steps = pass.isStarted() && !pass.isPaused() ? SIZE_MAX : std::max<std::size_t>(pass.position(), 1);
        pass.start(target, ticket);
        pass.seek(steps, ticket);
    };
    send({action, goesBackward() && !isPaused() ? Follow::Nothing : Follow::Last});
}

void Debugger::seek(int position)
{
    if (m_jobs.isBusyFor(this))
        m_nextSeek = position;
    else if (goesBackward() && position != stepsTaken())
        send({[position](Passes& passes, Ticket& ticket) { passes.backward.seek(std::max(position, 0), ticket); },
            Follow::Last});
}

void Debugger::step()
{
    const auto action = [shown = m_folding.expansion(), stops = m_breakpoints](Passes& passes, Ticket& ticket) {
        if (passes.backward.isStarted())
            passes.backward.step(shown, stops, ticket);
        else
            passes.forward.step(shown, stops, ticket);
    };
    send({action, Follow::Last});
}

void Debugger::stepBack()
{
    const auto action = [shown = m_folding.expansion()](Passes& passes, Ticket&) {
        if (passes.backward.isStarted())
            passes.backward.stepBack(shown);
        else
            passes.forward.stepBack(shown);
    };
    if (m_sent.analysis)
        send({action, Follow::Last});
}

void Debugger::stepInto()
{
    if (!m_document.isOpen())
        return;
    auto next = nextEntry();
    const auto& analysis = *m_document.analysis();
    for (LayerId id = 0; next == noEntry && !goesBackward() && id < std::ssize(analysis.graph().layers); ++id)
        next = analysis.outline->entryOf(id);
    if (next != noEntry && m_folding.visible(next) == next && hasBody(analysis, next) && !goesBackward()) {
        m_folding.toggle(next);
        return;
    }
    m_folding.setExpanded(m_folding.visible(next), true);
    step();
}

void Debugger::stop()
{
    m_jobs.drop(this);
    m_waiting.clear();
    m_nextSeek.reset();
    m_sent = {};
    m_replayed = -1;
    // The lane owns this job, so that dropping the debugger's next ones leaves it be.
    m_jobs.post({Jobs::Lane::Engine, &m_jobs, "Stopping"}, [passes = m_passes](Ticket&) {
        passes->backward.stop();
        passes->forward.stop();
    });
    publish(nullptr);
}

void Debugger::toggleBreakpoint(int entry)
{
    if (!m_document.isOpen())
        return;
    const auto& outline = *m_document.analysis()->outline;
    if (entry <= Outline::root || entry >= outline.size() || outline[entry].layerCount == 0)
        return;
    // A collapsed group shows the mark of any breakpoint inside it, so a click there clears them all.
    const auto end = m_folding.expansion()[entry] ? entry + 1 : outline[entry].end;
    if (std::erase_if(m_breakpoints, [&](EntryId each) { return each >= entry && each < end; }) == 0)
        m_breakpoints.insert(entry);
    Q_EMIT breakpointsChanged();
}

std::shared_ptr<const Query> Debugger::conditionOf(bool backward) const
{
    return m_condition && m_condition->isOfGradients() == backward ? m_condition : nullptr;
}

void Debugger::setCondition(const QString& text)
{
    try {
        m_condition = text.trimmed().isEmpty() ? nullptr : std::make_shared<const Query>(text);
    } catch (const Error& error) {
        Q_EMIT m_jobs.problem(QString::fromUtf8(error.what()));
    }
    Q_EMIT breakpointsChanged();
}

void Debugger::setBreakpoints(std::set<EntryId> entries)
{
    m_breakpoints = std::move(entries);
    Q_EMIT breakpointsChanged();
}

void Debugger::showRecording(std::shared_ptr<const Recording> recording)
{
    send({[recording = std::move(recording)](Passes& passes, Ticket&) {
              passes.backward.stop();
              passes.forward.replay(recording);
          },
        Follow::Outcome});
}

void Debugger::measure(double milliseconds)
{
    send({[milliseconds](Passes& passes, Ticket& ticket) { passes.forward.measure(milliseconds, ticket); }});
}

void Debugger::bequeath()
{
    m_jobs.post({Jobs::Lane::Engine, &m_jobs, "Running"}, [passes = m_passes](Ticket&) { passes->forward.bequeath(); });
}

void Debugger::setMemoryBudget(std::size_t bytes)
{
    m_memoryBudget = bytes;
    resume();
}

void Debugger::clearBreakpoints()
{
    m_condition.reset();
    m_breakpoints.clear();
    Q_EMIT breakpointsChanged();
}

} // namespace tensorscope
