#include "app/window/backward/CellTrail.h"

#include "app/media/CardPicture.h"
#include "app/media/Export.h"

namespace tensorscope {

using PartRole = LayerParts::Role;

CellTrail::CellTrail(const Collaborators& collaborators, CardState& card, Inspector& inspector)
    : Collaborators(collaborators), m_card(card), m_inspector(inspector)
{
    connect(&card, &CardState::asked, this, [this] {
        m_jobs.drop(this);
        m_sums.reset();
    });
    connect(&card, &CardState::changed, this, &CellTrail::takeNewCard);
    connect(&inspector, &Inspector::changed, this, [this] {
        if (m_inspector.tab() != Inspector::Step && isShown())
            close();
    });
    connect(inspector.probe(), &TensorProbe::changed, this, &CellTrail::inspectedChanged);
}

void CellTrail::takeNewCard()
{
    const auto& card = m_card.card();
    m_sums = card && card->taken && card->primitive < 0 ? std::make_shared<std::optional<CellSums>>() : nullptr;
    m_pointed.reset();
    m_marked.reset();
    std::erase_if(m_trail, [](const CardCell& cell) { return cell.part.role == PartRole::Inner; });
    if (!m_trail.empty() && m_card.layer() != noLayer
        && (!m_sums || card->layer != m_trail.back().layer
            || card->isForward != (m_trail.back().part.role == PartRole::Result)))
        m_trail.clear();
    Q_EMIT changed();
    refresh();
}

void CellTrail::refresh()
{
    const auto cell = m_pointed || m_trail.empty() ? m_pointed : m_trail.back();
    if (!cell || !m_card.card()) {
        m_jobs.drop(this);
        show({}, {});
    } else if (m_sums) {
        m_jobs.replace(
            {Jobs::Lane::Engine, this, "Adding up the cell", [this](const QString&) { show({}, {}); }},
            [session = m_debugger.session(), snapshot = m_debugger.snapshot(), sums = m_sums, card = *m_card.card(),
                cell](Ticket&) {
                if (!session->isStarted() || &session->forward() != snapshot->liveRun().get()
                    || session->forward().next() != snapshot->next || (!card.isForward && !session->goesBackward()))
                    fail("the passes have moved on");
                if (!*sums)
                    sums->emplace(*session, card);
                auto shown = std::pair((*sums)->of(*cell), card);
                (*sums)->mark(shown.second, shown.first);
                shown.first.read.clear();
                return shown;
            },
            [this](const auto& shown) { show(shown.first, shown.second); });
    }
}

void CellTrail::show(std::optional<CellSum> sum, std::optional<Card> marked)
{
    if (!sum && !m_sum)
        return;
    m_sum = std::move(sum);
    m_marked = std::move(marked);
    m_ringed.reset();
    m_rows.clear();
    m_links.clear();
    for (const auto& line : m_sum ? std::span(m_sum->lines) : std::span<const SumLine>()) {
        const auto how = line.function.empty() ? "" : fmt::format(" = {} of", line.function);
        m_rows.push_back({true, toQt(line.name + how), {}, toQt(line.figure), line.isGradient, toQt(line.text())});
        for (const auto& term : line.terms) {
            auto& row = m_rows.emplace_back(SumRow{.figure = line.terms.size() > 1 ? toQt(term.figure) : QString()});
            for (const auto& factor : term.factors) {
                const bool leads = factor.cell || factor.origin;
                row.factors.push_back({toQt(factor.joint), toQt(factor.name), toQt(factor.figure), factor.isGradient,
                    leads ? static_cast<int>(m_links.size()) : -1});
                m_links.push_back(factor);
            }
        }
        if (!line.rest.empty())
            m_rows.push_back(
                {.text = toQt((line.function.empty() ? "+ " : "and ") + line.rest), .figure = toQt(line.restFigure)});
    }
    Q_EMIT changed();
}

void CellTrail::point(const std::optional<CardCell>& cell)
{
    // A picked cell stays while the pointer crosses others on its way to the terms.
    if (const auto wanted = m_trail.empty() ? cell : std::nullopt; std::exchange(m_pointed, wanted) != wanted)
        refresh();
}

void CellTrail::pick(const CardCell& cell)
{
    m_pointed.reset();
    m_trail = {cell};
    arrive();
}

void CellTrail::arrive()
{
    const auto& cell = m_trail.back();
    const bool isForward = cell.part.role == PartRole::Result;
    if (cell.part.role == PartRole::Inner
        || (m_inspector.tab() == Inspector::Step && m_card.layer() == cell.layer && m_card.isForward() == isForward))
        refresh();
    else
        m_card.turnTo(cell.layer, isForward);
}

void CellTrail::follow(int link)
{
    if (link < 0 || link >= std::ssize(m_links) || !m_sums)
        return;
    const auto factor = m_links[link];
    if (factor.origin) {
        m_trail.push_back(*factor.origin);
        arrive();
    } else if (factor.cell) {
        const auto& layer = m_document.graph().layer(factor.cell->layer);
        const auto values = factor.cell->part.role == PartRole::Operand ? layer.operands() : layer.outputs;
        m_inspector.goTo(values[factor.cell->part.index], factor.cell->position, true);
    }
}

void CellTrail::ring(int link)
{
    m_ringed = link >= 0 && link < std::ssize(m_links) ? m_links[link].cell : std::nullopt;
    Q_EMIT ringed();
}

void CellTrail::goBack()
{
    if (m_trail.size() < 2)
        return close();
    m_trail.pop_back();
    arrive();
}

void CellTrail::close()
{
    m_trail.clear();
    m_pointed.reset();
    refresh();
}

bool CellTrail::canShowInspected() const
{
    const auto value = m_inspector.value();
    return value != noValue && m_inspector.tab() < Inspector::Details && m_inspector.probe()->cell() >= 0
        && m_debugger.isStarted();
}

void CellTrail::showInspected(bool ofGradient)
{
    if (!canShowInspected())
        return;
    const auto& analysis = *m_document.analysis();
    const auto value = m_inspector.value();
    const auto position = m_inspector.probe()->cell();
    const auto* pass = ofGradient ? m_debugger.backprop() : nullptr;
    if (const auto origin = pass != nullptr ? originOfGradient(analysis, pass->plan, pass->record, value, position)
                                            : originOfValue(analysis, value, position))
        return pick(*origin);
    const auto name = toQt(analysis.graph().value(value).name);
    Q_EMIT m_jobs.problem(pass != nullptr
            ? tr("No step has added to the gradient of %1, so its cells have no sums.").arg(name)
            : tr("%1 is given, not computed, so its cells have no sums.").arg(name));
}

void CellTrail::saveCard(const QString& file, bool dark)
{
    if (!marked())
        return;
    m_jobs.post({Jobs::Lane::Engine, &m_jobs, "Saving the card", {}, true},
        [file, dark, session = m_debugger.session(), setup = m_debugger.snapshot()->setup, card = *marked(),
            analyser = m_document.analyser(), sums = m_sum ? m_sum->lines : std::vector<SumLine>()](Ticket&) {
            if (!session->isStarted() || session->setup() != setup || (!card.isForward && !session->goesBackward()))
                fail("{}: the card has changed meanwhile, so it was not saved", file.toStdString());
            auto picture = pictureOf(*session, card, analyser);
            picture.sums = sums;
            drawableOf(picture, Palette::of(dark)).save(toPath(file));
        });
}

const Tile* CellTrail::tile(int section, int index) const
{
    const auto& card = marked();
    if (!card || section < 0 || section >= std::ssize(card->sections))
        return nullptr;
    const auto& tiles = card->sections[section].tiles;
    return index >= 0 && index < std::ssize(tiles) ? &tiles[index] : nullptr;
}

std::int64_t CellTrail::ringedIn(const Tile& tile) const
{
    return m_ringed && tile.part == m_ringed->part ? m_ringed->position : -1;
}

} // namespace tensorscope
