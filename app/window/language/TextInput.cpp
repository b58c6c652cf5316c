#include "app/window/language/TextInput.h"

#include "core/graph/Decoder.h"
#include "core/inspect/Figures.h"
#include "core/tensor/Operations.h"

namespace tensorscope {

TextInput::TextInput(const Collaborators& collaborators) : Collaborators(collaborators)
{
    connect(&m_inputs, &InputList::changed, this, &TextInput::refresh);
    connect(&m_debugger, &Debugger::changed, this, &TextInput::weigh);
}

void TextInput::refresh()
{
    const auto* model = m_document.isOpen() ? m_document.analysis()->model.get() : nullptr;
    m_input = model != nullptr && takesText(*model) ? tokenInputOf(model->graph) : noValue;
    // With labels, the tokenizer has been read.
    const auto* tokenizer = isAvailable() && m_inputs.tokenLabels() ? model->tokenizer->ifReadable() : nullptr;
    m_canChat = tokenizer != nullptr && tokenizer->hasChatTemplate();
    Q_EMIT changed();
}

void TextInput::weigh()
{
    m_jobs.drop(this);
    const auto* backprop = isAvailable() && m_document.isOpen() ? m_debugger.backprop() : nullptr;
    const auto decoder = backprop != nullptr ? m_document.analysis()->model->decoder : nullptr;
    const auto id = decoder ? m_document.graph().findValue(decoder->embedding) : noValue;
    if (id == noValue || !backprop->isComplete(id) || !backprop->sums[id]) {
        if (!std::exchange(m_weights, {}).empty())
            Q_EMIT changed();
        return;
    }
    m_jobs.post(
        {Jobs::Lane::Engine, this, "Weighing the tokens"},
        [gradient = backprop->sums[id]](
            Ticket&) { return sqrt(sum(gradient * gradient, {0, 2})).toData().toDoubles(); },
        [this](const std::vector<double>& weights) {
            m_weights = weights;
            Q_EMIT changed();
        });
}

std::optional<Text> TextInput::text() const
{
    // Nobody need choose the start of a transcript.
    const auto& inputs = m_inputs.prepared();
    return inputs && inputs->contains(m_input) ? inputs->at(m_input).choice.text : std::nullopt;
}

void TextInput::choose(const Text& text)
{
    m_inputs.apply([text](const Graph& graph, InputChoices& choices) { chooseText(choices, graph, text); });
    if (!m_debugger.isStarted() && !m_jobs.isBusyFor(&m_debugger))
        m_debugger.forward();
}

void TextInput::type(const QString& words, bool isChat)
{
    if (isAvailable() && !words.isEmpty())
        choose({words.toStdString(), isChat});
}

void TextInput::continueWith(const TokenIds& ids)
{
    if (const auto own = text())
        choose({own->words, own->isChat, ids});
}

int TextInput::length() const
{
    return m_inputs.tokenLabels() ? static_cast<int>(m_inputs.tokenLabels()->size()) : 0;
}

QString TextInput::count() const
{
    return length() == 0 ? QString() : toQt(plural(length(), "token"));
}

int TextInput::firstShown() const
{
    constexpr int mostChips = 200;
    return std::max(length() - mostChips, 0);
}

QList<TokenChip> TextInput::tokens() const
{
    QList<TokenChip> chips;
    const auto& labels = m_inputs.tokenLabels();
    const auto ids = labels ? tokensIn(m_document.graph(), *m_inputs.prepared()) : TokenIds();
    const auto most = m_weights.size() == ids.size() && !ids.empty() ? std::ranges::max(m_weights) : 0;
    for (auto i = static_cast<std::size_t>(firstShown()); i < ids.size(); ++i) {
        const bool weighs = most > 0 && std::isfinite(most);
        chips.push_back({toQt((*labels)[i]),
            toQt(fmt::format("Position {}, id {}{}", i, ids[i], weighs ? ", ‖∇‖ " + numberText(m_weights[i]) : "")),
            weighs ? m_weights[i] / most : 0});
    }
    return chips;
}

} // namespace tensorscope
