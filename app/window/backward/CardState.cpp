#include "app/window/backward/CardState.h"

#include "app/desktop/Strings.h"
#include "app/report/NamedCard.h"
#include "core/inspect/Figures.h"

namespace tensorscope {

CardState::CardState(const Collaborators& collaborators) : Collaborators(collaborators)
{
    connect(&m_selection, &Selection::changed, this, &CardState::refresh);
    connect(&m_debugger, &Debugger::changed, this, &CardState::refresh);
}

LayerId CardState::layerToShow() const
{
    const auto* backprop = m_debugger.backprop();
    if (backprop == nullptr || m_selection.entry() == noEntry)
        return noLayer;
    const auto& outline = m_document.outline();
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
    if (isTaken() && m_document.outline()[entry].kind == Outline::Kind::Group) {
        // Back to the group's first step, which is its last layer's.
        const auto& layers = m_debugger.backprop()->plan.layers;
        const auto& outline = m_document.outline();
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
    return toQt(fmt::format("{}, step {} of {} · {}",
        operatorText(*m_document.analysis(), m_document.graph().layer(m_card->layer)), m_card->step + 1,
        backprop->length(), m_card->taken ? timeText(m_card->milliseconds) : "not taken yet"));
}

CardRule CardState::rule() const
{
    constexpr qsizetype mostLines = 5;
    const auto formula = m_card ? m_card->formula : Formula();
    QList<NamedValue> lines;
    for (std::size_t slot = 0; m_card && slot < formula.backward.size() && lines.size() < mostLines; ++slot) {
        if (!formula.backward[slot].empty())
            lines.push_back({toQt(m_card->gradientSign + formula.symbols[slot]), toQt(formula.backward[slot])});
    }
    return {toQt(m_card ? m_card->result : "y"), toQt(formula.forward), lines, toQt(formula.words)};
}

QList<CardPart> CardState::sections() const
{
    QList<CardPart> list;
    for (const auto& section : m_card ? std::span(m_card->sections) : std::span<const CardSection>()) {
        auto& part = list.emplace_back(CardPart{toQt(section.title), toQt(section.text)});
        for (const auto& tile : section.tiles)
            part.tiles.push_back({toQt(tile.symbol), toQt(tile.caption), toQt(tile.joint)});
        for (const auto& [from, figure, arrived] : section.shares)
            part.shares.push_back({toQt(from), toQt(figure), arrived});
    }
    return list;
}

} // namespace tensorscope
