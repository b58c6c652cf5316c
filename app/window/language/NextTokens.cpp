#include "app/window/language/NextTokens.h"

#include "core/inspect/Figures.h"
#include "core/language/Logits.h"

namespace tensorscope {
namespace {

constexpr std::size_t shownTokens = 5;
constexpr int tokensAfterAChoice = 8;
constexpr int tokensInAWhile = 16;

} // namespace

NextTokens::NextTokens(const Collaborators& collaborators, TextInput& text) : Collaborators(collaborators), m_text(text)
{
    connect(&m_debugger, &Debugger::changed, this, &NextTokens::refresh);
    connect(&m_inputs, &InputList::settled, this, &NextTokens::follow);
    connect(&m_document, &Document::closing, this, &NextTokens::stop);
    connect(&m_jobs, &Jobs::cancelled, this, &NextTokens::stop);
}

void NextTokens::refresh()
{
    m_jobs.drop(this);
    const auto& analysis = m_document.analysis();
    const auto& snapshot = m_debugger.snapshot();
    const bool speaks = analysis && (analysis->model->decoder || takesText(*analysis->model));
    const auto logits = speaks ? logitsOf(analysis->graph(), analysis->inferred.record) : noValue;
    m_available = logits != noValue;
    m_transcribes = m_available && transcribes(*analysis->model);
    if (!m_available || !snapshot || !snapshot->tensors[logits]) {
        m_top.clear();
        m_note = "Run to the end (F5) to see the likeliest tokens.";
        Q_EMIT changed();
        return;
    }
    m_jobs.post(
        {Jobs::Lane::Engine, this, "Reading the next tokens"},
        [scores = snapshot->tensors[logits], setup = snapshot->setup](Ticket&) {
            const auto& model = *setup.analysis->model;
            const auto answer = answerPlaceIn(model, *setup.inputs, scores);
            QList<ShareRow> top;
            for (const auto& [id, probability] : nextTokens(scores, answer.position, shownTokens))
                top.push_back(
                    {static_cast<int>(id), toQt(labelOfToken(model, id)), probability, toQt(shareText(probability))});
            return std::pair(top, answer.isBlank);
        },
        [this](const std::pair<QList<ShareRow>, bool>& found) {
            std::tie(m_top, m_fillsBlank) = found;
            m_note = m_top.isEmpty() ? "The logits are not finite, so no token is likeliest." : "";
            Q_EMIT changed();
        });
}

void NextTokens::follow()
{
    auto prompt = m_text.text();
    const auto continuation = prompt ? std::exchange(prompt->continuation, {}) : TokenIds();
    const auto& model = m_document.analysis()->model;
    const bool isSameText = std::exchange(m_prompt, prompt) == prompt;
    const auto& inputs = m_inputs.prepared();
    const auto features = transcribes(*model) ? model->graph.findValue(soundFeaturesName) : noValue;
    const auto heard = inputs && inputs->contains(features) ? inputs->at(features).data : Data();
    const bool isSameSound = std::exchange(m_heard, heard) == heard;
    if (std::exchange(m_model, model).lock() == model && isSameText && isSameSound)
        return goOn();
    // After a change to the model, what it says now is the point.
    const auto again = isSameText && m_document.opening().revises ? std::ssize(m_steps) - std::ssize(continuation) : 0;
    stop();
    m_steps.clear();
    m_transcript.clear();
    for (const auto id : continuation)
        m_steps.push_back({id, toQt(labelOfToken(*model, id)), -1});
    generate(static_cast<int>(again));
}

void NextTokens::generate(int count)
{
    m_wanted = m_prompt ? std::max(count, 0) : 0;
    goOn();
}

void NextTokens::goOnAWhile()
{
    if (m_transcribes && !m_steps.empty() && (m_steps.back().isLast || m_steps.front().probability < 0))
        m_steps.clear();
    generate(m_transcribes ? INT_MAX : tokensInAWhile);
}

void NextTokens::stop()
{
    m_jobs.drop(&m_generating);
    m_wanted = 0;
    m_writer.reset();
    Q_EMIT generatedChanged();
}

std::pair<NextTokens::Step, QString> NextTokens::Writer::after(
    TokenIds ids, Session& session, const Setup& setup, const Progress& progress)
{
    const auto& model = setup.analysis->model;
    const auto stepOf = [&](const GeneratedToken& token) {
        return Step{token.id, toQt(labelOfToken(*model, token.id)), token.probability, {}, token.isLast};
    };
    if (!transcribes(*model)) {
        if (!continuer)
            continuer.emplace(session.programFor(model, setup.backend));
        return {stepOf(tensorscope::generate(*continuer, ids, 1, {}, progress).front()), {}};
    }
    if (!transcriber)
        transcriber.emplace(session.programFor(model, setup.backend), *setup.inputs);
    const auto token = transcriber->after(ids, {}, 0, progress);
    auto step = stepOf(token);
    if (transcriber->isWord(token.id))
        step.attention = token.attention;
    ids.push_back(token.id);
    return {step, toQt(transcriber->textOf(ids)).simplified()};
}

void NextTokens::goOn()
{
    if (m_wanted == 0 || !m_inputs.prepared())
        return stop();
    Q_EMIT generatedChanged();
    if (m_jobs.isBusyFor(&m_generating) || m_inputs.isPreparing())
        return;
    auto ids = tokensIn(m_document.graph(), *m_inputs.prepared());
    ids.resize(ids.size() - static_cast<std::size_t>(opened()));
    std::ranges::transform(m_steps, std::back_inserter(ids), &Step::id);
    m_writer = m_writer ? m_writer : std::make_shared<Writer>();
    const auto failed = [this](const QString& message) {
        stop();
        Q_EMIT m_jobs.problem(message);
    };
    m_jobs.post(
        {Jobs::Lane::Engine, &m_generating, "Generating", failed},
        [ids, writer = m_writer, session = m_debugger.session(), setup = m_debugger.setup()](
            Ticket& ticket) { return writer->after(ids, *session, setup, {ticket.progress().isCancelled}); },
        [this](const std::pair<Step, QString>& made) {
            m_steps.push_back(made.first);
            m_transcript = made.second;
            m_wanted = made.first.isLast ? 0 : m_wanted - 1;
            // The run is then that of the whole transcript, with every token's attention.
            if (m_transcribes && made.first.isLast)
                open(static_cast<int>(m_steps.size()) - 1);
            QMetaObject::invokeMethod(this, &NextTokens::goOn, Qt::QueuedConnection);
        });
}

void NextTokens::take(int row)
{
    if (row < 0 || row >= m_top.size() || opened() > std::ssize(m_steps))
        return;
    stop();
    m_steps.resize(static_cast<std::size_t>(opened()));
    m_steps.push_back({m_top[row].number, m_top[row].name, m_top[row].probability});
    generate(m_transcribes ? INT_MAX : tokensAfterAChoice);
}

void NextTokens::open(int position)
{
    TokenIds before;
    std::ranges::transform(m_steps | std::views::take(std::max(position, 0)), std::back_inserter(before), &Step::id);
    m_text.continueWith(before);
}

std::vector<NextTokens::Aligned> NextTokens::aligned() const
{
    std::vector<Aligned> rows;
    for (int position = 0; const auto& step : m_steps) {
        if (!step.attention.empty())
            rows.push_back({position, step.label, {{step.id, step.probability}, step.attention}});
        ++position;
    }
    return rows;
}

int NextTokens::chosen() const
{
    return m_debugger.goesBackward() ? static_cast<int>(m_debugger.backprop()->objective->ofClass.value_or(-1)) : -1;
}

QList<TokenChip> NextTokens::generated() const
{
    QList<TokenChip> chips;
    for (const auto& [id, label, probability, attention, isLast] : m_steps)
        chips.push_back({label, toQt(fmt::format("Id {}{}", id, probability < 0 ? "" : ", " + shareText(probability))),
            std::max(probability, 0.0)});
    return chips;
}

} // namespace tensorscope
