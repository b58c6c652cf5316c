#include "app/window/state/Debugger.h"
#include "app/desktop/Desktop.h"
#include "app/media/Heatmap.h"

namespace tensorscope {

Debugger::Debugger(
    Jobs& jobs, Document& document, InputList& inputs, DeviceList& devices, Selection& selection, Folding& folding)
    : m_jobs(jobs), m_document(document), m_inputs(inputs), m_devices(devices), m_selection(selection),
      m_folding(folding),
      m_session(std::make_shared<Session>(SessionOptions{&desktop(),
          [all = devices.all()](std::string_view id, Precision precision) { return all->open(id, precision); },
          document.analyser(), {.repeatsBelowMilliseconds = 700, .paintThumbnail = thumbnailPainter}}))
{
    connect(&document, &Document::closing, this, [this] {
        clearBreakpoints();
        stop();
        m_facts.reset();
        tell("Closing", [](Session& session) { session.setUp({}); });
    });
    connect(&document, &Document::abandoned, this, [this] { tell("Closing", &Session::forgetKeptRun); });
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
    return {
        m_document.analysis(), m_inputs.prepared(), m_devices.backend(), m_memoryBudget, m_document.opening().source};
}

void Debugger::tell(const QString& title, const std::function<void(Session&)>& action)
{
    m_jobs.post({Jobs::Lane::Engine, &m_jobs, title}, [session = m_session, action](Ticket&) { action(*session); });
}

void Debugger::send(Command command)
{
    command.breakpoints = command.breakpoints.value_or(m_breakpoints);
    if (m_inputs.isPreparing() || m_devices.isStarting()) {
        m_waiting.push_back(std::move(command));
        return;
    }
    if (!m_inputs.prepared())
        return;
    m_sent = setup();
    m_jobs.post(
        {Jobs::Lane::Engine, this, "Running"},
        [session = m_session, setup = m_sent, command](Ticket& ticket) {
            session->setUp(setup);
            session->breakpoints() = *command.breakpoints;
            // The passes may have moved before a failure, and the window must show where they are.
            QString failure;
            try {
                command.action(*session, ticket.progress());
            } catch (const Error& error) {
                failure = QString::fromUtf8(error.what());
            }
            if (!session->isStarted())
                fail("{}", failure.toStdString());
            return std::pair(std::make_shared<Snapshot>(session->snapshot()), failure);
        },
        [this, what = command.follow, done = command.done](const auto& outcome) {
            publish(outcome.first);
            if (outcome.second.isEmpty() && done)
                done();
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
    send({[place, steps](Session& session, const Progress& progress) {
        session.runAgainUpTo(place, progress);
        if (steps >= 0) {
            session.startBackward({}, progress);
            session.seek(steps, progress);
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
        m_facts = std::make_shared<FactList>(gatherFacts(*m_document.analysis(), nullptr));
    Q_EMIT changed();
}

void Debugger::follow(Follow what)
{
    const auto& outline = m_document.outline();
    const auto latest = goesBackward() ? backprop()->last() : m_snapshot->last;
    const auto last = latest == noLayer ? noEntry : outline.entryOf(latest);
    if (what == Follow::Last) {
        m_selection.select(last != noEntry ? m_folding.visible(last) : m_folding.visible(nextEntry()));
    } else if (what == Follow::Outcome && isPaused()) {
        m_selection.select(nextEntry());
    } else if (what == Follow::Outcome && m_selection.entry() == noEntry && m_snapshot->firstNonFinite != noLayer
        && m_document.analysis()->presentation.isNetwork) {
        m_selection.select(outline.entryOf(m_snapshot->firstNonFinite));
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

LayerId Debugger::nextLayer() const
{
    return goesBackward() ? backprop()->next() : m_snapshot ? m_snapshot->next : noLayer;
}

void Debugger::forward()
{
    send({&Session::runForward, m_breakpoints.conditionOf(false) != nullptr ? Follow::Last : Follow::Outcome});
}

void Debugger::backward()
{
    // Where gradients stand on the boxes, the card should be of the step that they have come to.
    const bool teaches = m_document.isOpen() && m_document.analysis()->presentation.showsValues;
    send({&Session::runBackward, teaches ? Follow::Last : Follow::Outcome});
}

void Debugger::differentiate(const Target& target)
{
    send({[target](Session& session, const Progress& progress) { session.differentiate(target, progress); },
        goesBackward() && !isPaused() ? Follow::Nothing : Follow::Last});
}

void Debugger::seek(int position)
{
    if (m_jobs.isBusyFor(this))
        m_nextSeek = position;
    else if (goesBackward() && position != stepsTaken())
        send({[position](Session& session, const Progress& progress) { session.seek(std::max(position, 0), progress); },
            Follow::Last});
}

void Debugger::step()
{
    send(
        {[shown = m_folding.expansion()](Session& session, const Progress& progress) { session.step(shown, progress); },
            Follow::Last});
}

void Debugger::stepBack()
{
    if (m_sent.analysis)
        send({[shown = m_folding.expansion()](Session& session, const Progress&) { session.stepBack(shown); },
            Follow::Last});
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
    tell("Stopping", &Session::stop);
    publish(nullptr);
}

void Debugger::toggleBreakpoint(int entry)
{
    if (!m_document.isOpen() || entry < 0 || entry >= m_document.outline().size())
        return;
    // A collapsed group shows the mark of any breakpoint inside it, so a click there clears them all.
    m_breakpoints.toggle(m_document.outline(), entry, !m_folding.expansion()[entry]);
    Q_EMIT breakpointsChanged();
}

void Debugger::setCondition(const QString& text)
{
    try {
        m_breakpoints.setCondition(text.toStdString());
    } catch (const Error& error) {
        Q_EMIT m_jobs.problem(toQt(error.what()));
    }
    Q_EMIT breakpointsChanged();
}

void Debugger::setBreakpoints(Breakpoints breakpoints)
{
    m_breakpoints = std::move(breakpoints);
    Q_EMIT breakpointsChanged();
}

void Debugger::showRecording(std::shared_ptr<const Recording> recording)
{
    send({[recording = std::move(recording)](Session& session, const Progress&) { session.replay(recording); },
        Follow::Outcome});
}

void Debugger::borrow(std::function<void(Session&, const Progress&)> work, std::function<void()> done)
{
    send({.action =
              [work = std::move(work)](Session& session, const Progress& progress) {
                  const auto before = session.isStarted() ? session.snapshot() : Snapshot();
                  const auto putBack = [&] {
                      if (before.recording)
                          session.replay(before.recording);
                      else
                          session.runAgainUpTo(before.next);
                      if (before.backprop) {
                          session.startBackward();
                          session.seek(before.backprop->position());
                      }
                  };
                  try {
                      work(session, progress);
                  } catch (const Error&) {
                      putBack();
                      throw;
                  }
                  putBack();
              },
        .done = std::move(done)});
}

void Debugger::measure(double milliseconds)
{
    constexpr int mostRuns = 100;
    send({[milliseconds](
              Session& session, const Progress& progress) { session.measure(mostRuns, milliseconds, progress); }});
}

void Debugger::setMemoryBudget(std::size_t bytes)
{
    m_memoryBudget = bytes;
    resume();
}

} // namespace tensorscope
