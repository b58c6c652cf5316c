#include "app/window/backward/CardState.h"

#include "app/desktop/Strings.h"

namespace tensorscope {

CardState::CardState(const Collaborators& collaborators, Inspector& inspector)
    : Collaborators(collaborators), m_inspector(inspector)
{
    const auto followPass = [this] {
        m_looksForward = false;
        refresh();
    };
    connect(&m_selection, &Selection::changed, this, followPass);
    connect(&m_debugger, &Debugger::changed, this, followPass);
    connect(&inspector, &Inspector::changed, this, [this] {
        if (const bool isInView = m_inspector.tab() == Inspector::Step;
            std::exchange(m_isInView, isInView) != isInView && isForward())
            refresh();
    });
}

LayerId CardState::layerToShow() const
{
    const auto* backprop = m_debugger.backprop();
    if (!m_debugger.isStarted() || m_selection.entry() == noEntry || (isForward() && !m_isInView))
        return noLayer;
    const auto& outline = m_document.outline();
    auto found = noLayer;
    if (isForward()) {
        for (auto entry = m_selection.entry(); entry < outline[m_selection.entry()].end; ++entry) {
            if (outline[entry].kind == Outline::Kind::Layer
                && m_debugger.record()->layers[outline[entry].layer].state == LayerState::Done)
                found = std::max(found, outline[entry].layer);
        }
        return found;
    }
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
        [session = m_debugger.session(), layer = m_layer, isForward = isForward(), primitive = m_primitive,
            channel = m_channel](Ticket&) {
            auto card =
                isForward ? forwardCardOf(*session, layer, channel) : cardOf(*session, layer, primitive, channel);
            const auto position = card ? toQt(card->position(session->analysis())) : QString();
            return std::pair(std::move(card), position);
        },
        [this](const auto& found) {
            std::tie(m_card, m_position) = found;
            m_primitiveNames.clear();
            for (const auto& name : m_card ? std::span(m_card->primitives) : std::span<const std::string>())
                m_primitiveNames.push_back(toQt(name));
            m_primitive = primitive();
            Q_EMIT changed();
        });
}

void CardState::turnTo(LayerId layer, bool isForward)
{
    m_selection.select(m_document.outline().entryOf(layer));
    m_looksForward = isForward;
    m_inspector.setTab(Inspector::Step);
    setPrimitive(-1);
}

void CardState::turnOver()
{
    if (m_layer != noLayer)
        turnTo(m_layer, !isForward());
}

bool CardState::hasSums() const
{
    return m_card && std::ranges::any_of(m_card->sections, [](const CardSection& section) {
        return std::ranges::any_of(section.tiles, &Tile::isMade);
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
    if (isTaken() && !isForward() && m_document.outline()[entry].kind == Outline::Kind::Group) {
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

CardRule CardState::rule() const
{
    if (!m_card)
        return {"y"};
    QList<NamedValue> lines;
    for (const auto& [gradient, value] : m_card->shownRules())
        lines.push_back({toQt(gradient), toQt(value)});
    return {toQt(m_card->result), toQt(m_card->formula.forward), lines, toQt(m_card->formula.words)};
}

QList<CardPart> CardState::sections() const
{
    QList<CardPart> list;
    for (const auto& section : m_card ? std::span(m_card->sections) : std::span<const CardSection>()) {
        auto& part = list.emplace_back(CardPart{toQt(section.title), toQt(section.text)});
        for (const auto& tile : section.tiles)
            part.tiles.push_back({toQt(tile.symbol), toQt(tile.label()), toQt(tile.caption), toQt(tile.joint)});
        for (const auto& [from, figure, arrived] : section.shares)
            part.shares.push_back({toQt(from), toQt(figure), arrived});
    }
    return list;
}

} // namespace tensorscope
