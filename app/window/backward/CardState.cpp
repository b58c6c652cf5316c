#include "app/window/backward/CardState.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"

namespace tensorscope {

CardState::CardState(Jobs& jobs, Document& document, Selection& selection, Folding& folding, Debugger& debugger)
    : m_jobs(jobs), m_document(document), m_selection(selection), m_folding(folding), m_debugger(debugger)
{
    connect(&selection, &Selection::changed, this, &CardState::refresh);
    connect(&debugger, &Debugger::changed, this, &CardState::refresh);
}

LayerId CardState::layerToShow() const
{
    const auto* backprop = m_debugger.backprop();
    if (backprop == nullptr || m_selection.entry() == noEntry)
        return noLayer;
    const auto& outline = *m_document.analysis()->outline;
    auto found = noLayer;
    for (int step = 0; step < backprop->length() && (found == noLayer || step < backprop->position()); ++step) {
        if (const auto layer = backprop->plan.layers[step];
            outline.contains(m_selection.entry(), outline.entryOf(layer)))
            found = layer;
    }
    return found;
}

void CardState::refresh()
{
    if (const auto layer = layerToShow(); std::exchange(m_layer, layer) != layer)
        m_primitive = m_channel = -1;
    Q_EMIT asked();
    if (m_layer == noLayer) {
        m_jobs.drop(this);
        m_card.reset();
        m_primitiveNames.clear();
        Q_EMIT changed();
        return;
    }
    m_jobs.replace(
        {Jobs::Lane::Engine, this, "Reading the step"},
        [session = m_debugger.session(), layer = m_layer, primitive = m_primitive, channel = m_channel](
            Ticket&) { return cardOf(*session, layer, primitive, channel); },
        [this](const std::optional<Card>& card) {
            m_card = card;
            m_primitiveNames.clear();
            for (const auto& name : m_card ? std::span(m_card->primitives) : std::span<const std::string>())
                m_primitiveNames.push_back(toQt(name));
            m_primitive = primitive();
            Q_EMIT changed();
        });
}

void CardState::setPrimitive(int primitive)
{
    m_primitive = std::max(primitive, -1);
    refresh();
}

void CardState::setChannel(int channel)
{
    m_channel = channel;
    refresh();
}

void CardState::step()
{
    if (m_primitive >= 0 && hasNextPrimitive()) {
        setPrimitive(m_primitive + 1);
        return;
    }
    if (m_primitive >= 0)
        setPrimitive(-1);
    m_debugger.step();
}

void CardState::stepBack()
{
    if (m_primitive >= 0)
        setPrimitive(m_primitive - 1);
    else
        m_debugger.stepBack();
}

void CardState::stepInto()
{
    const auto entry = m_selection.entry();
    if (isTaken() && (*m_document.analysis()->outline)[entry].kind == Outline::Kind::Group) {
        // Back to the group's first step, which is its last layer's.
        const auto& layers = m_debugger.backprop()->plan.layers;
        const auto& outline = *m_document.analysis()->outline;
        const auto first = std::ranges::find_if(
            layers, [&](LayerId layer) { return outline.contains(entry, outline.entryOf(layer)); });
        m_folding.setExpanded(entry, true);
        m_debugger.seek(static_cast<int>(first - layers.begin()) + 1);
    } else if (isTaken() && hasNextPrimitive()) {
        setPrimitive(m_primitive + 1);
    } else {
        m_primitive = -1;
        m_debugger.stepInto();
    }
}

const Tile* CardState::tile(int section, int index) const
{
    if (!m_card || section < 0 || section >= std::ssize(m_card->sections))
        return nullptr;
    const auto& tiles = m_card->sections[section].tiles;
    return index >= 0 && index < std::ssize(tiles) ? &tiles[index] : nullptr;
}

QString CardState::position() const
{
    const auto* backprop = m_debugger.backprop();
    if (!m_card || backprop == nullptr)
        return {};
    return toQt(fmt::format("{}, step {} of {} · {}", m_document.analysis()->graph().layer(m_card->layer).op,
        m_card->step + 1, backprop->length(), m_card->taken ? timeText(m_card->milliseconds) : "not taken yet"));
}

QVariantMap CardState::rule() const
{
    constexpr qsizetype mostLines = 5;
    const auto formula = m_card ? m_card->formula : Formula();
    QVariantList lines;
    for (std::size_t slot = 0; m_card && slot < formula.backward.size() && lines.size() < mostLines; ++slot) {
        if (!formula.backward[slot].empty())
            lines.push_back(QVariantMap{{"gradient", toQt(m_card->gradientSign + formula.symbols[slot])},
                {"equals", toQt(formula.backward[slot])}});
    }
    return {{"result", toQt(m_card ? m_card->result : "y")}, {"forward", toQt(formula.forward)}, {"backward", lines},
        {"words", toQt(formula.words)}};
}

QVariantList CardState::sections() const
{
    QVariantList list;
    for (const auto& section : m_card ? std::span(m_card->sections) : std::span<const CardSection>()) {
        QVariantList tiles;
        for (const auto& tile : section.tiles)
            tiles.push_back(QVariantMap{
                {"symbol", toQt(tile.symbol)}, {"caption", toQt(tile.caption)}, {"joint", toQt(tile.joint)}});
        QVariantList shares;
        for (const auto& [from, figure, arrived] : section.shares)
            shares.push_back(QVariantMap{{"from", toQt(from)}, {"figure", toQt(figure)}, {"arrived", arrived}});
        list.push_back(QVariantMap{
            {"title", toQt(section.title)}, {"text", toQt(section.text)}, {"tiles", tiles}, {"shares", shares}});
    }
    return list;
}

} // namespace tensorscope
