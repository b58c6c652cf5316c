#include "app/window/language/NextTokens.h"

#include "core/inspect/Figures.h"
#include "core/language/Logits.h"

namespace tensorscope {
namespace {

constexpr std::size_t shownTokens = 5;
constexpr int tokensAfterAChoice = 8;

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
    if (!m_available || !snapshot || !snapshot->tensors[logits]) {
        m_top.clear();
        m_note = "Run to the end (F5) to see the likeliest tokens.";
        Q_EMIT changed();
        return;
    }
    m_jobs.post(
        {Jobs::Lane::Engine, this, "Reading the next tokens"},
        [scores = snapshot->tensors[logits], setup = snapshot->setup](Ticket&) {
            QList<LikelyClass> top;
            for (const auto& [id, probability] :
                nextTokens(scores, answerPositionIn(*setup.analysis->model, *setup.inputs, scores), shownTokens))
                top.push_back({static_cast<int>(id), toQt(labelOfToken(*setup.analysis->model, id)), probability,
                    toQt(shareText(probability))});
            return std::pair(top, blankIn(*setup.analysis->model, *setup.inputs, scores).has_value());
        },
        [this](const std::pair<QList<LikelyClass>, bool>& found) {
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
    if (std::exchange(m_model, model).lock() == model && isSameText)
        return goOn();
    // After a change to the model, what it says now is the point.
    const auto again = isSameText && m_document.opening().revises ? std::ssize(m_steps) - std::ssize(continuation) : 0;
    stop();
    m_steps.clear();
    for (const auto id : continuation)
        m_steps.push_back({id, toQt(labelOfToken(*model, id)), -1});
    generate(static_cast<int>(again));
}

void NextTokens::generate(int count)
{
    m_wanted = m_prompt ? std::max(count, 0) : 0;
    goOn();
}

void NextTokens::stop()
{
    m_jobs.drop(&m_generating);
    m_wanted = 0;
    m_continuer.reset();
    Q_EMIT generatedChanged();
}

void NextTokens::goOn()
{
    if (m_wanted == 0 || !m_debugger.setup().backend)
        return stop();
    Q_EMIT generatedChanged();
    if (m_jobs.isBusyFor(&m_generating) || m_inputs.isPreparing())
        return;
    auto ids = tokensIn(m_document.graph(), *m_inputs.prepared());
    ids.resize(ids.size() - static_cast<std::size_t>(opened()));
    std::ranges::transform(m_steps, std::back_inserter(ids), &Step::id);
    m_continuer = m_continuer ? m_continuer : std::make_shared<std::optional<Continuer>>();
    const auto failed = [this](const QString& message) {
        stop();
        Q_EMIT m_jobs.problem(message);
    };
    m_jobs.post(
        {Jobs::Lane::Engine, &m_generating, "Generating", failed},
        [ids, continuer = m_continuer, session = m_debugger.session(), setup = m_debugger.setup()](Ticket& ticket) {
            const auto& model = setup.analysis->model;
            if (!*continuer)
                continuer->emplace(session->programFor(model, setup.backend));
            const auto token = tensorscope::generate(**continuer, ids, 1, {}, {ticket.progress().isCancelled}).front();
            return std::pair(Step{token.id, toQt(labelOfToken(*model, token.id)), token.probability}, token.isLast);
        },
        [this](const std::pair<Step, bool>& made) {
            m_steps.push_back(made.first);
            m_wanted = made.second ? 0 : m_wanted - 1;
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
    generate(tokensAfterAChoice);
}

void NextTokens::open(int position)
{
    TokenIds before;
    std::ranges::transform(m_steps | std::views::take(std::max(position, 0)), std::back_inserter(before), &Step::id);
    m_text.continueWith(before);
}

int NextTokens::chosen() const
{
    return m_debugger.goesBackward() ? static_cast<int>(m_debugger.backprop()->objective->ofClass.value_or(-1)) : -1;
}

QList<TokenChip> NextTokens::generated() const
{
    QList<TokenChip> chips;
    for (const auto& [id, label, probability] : m_steps)
        chips.push_back({label, toQt(fmt::format("Id {}{}", id, probability < 0 ? "" : ", " + shareText(probability))),
            std::max(probability, 0.0)});
    return chips;
}

} // namespace tensorscope
