#include "core/diagnose/comparing/Sweep.h"

#include "core/tensor/Operations.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::comparing {
namespace {

/// How many times the expected rounding error an error may be.
constexpr double margin = 3;
/// Past this share of a tensor's length, its values no longer tell it from others.
constexpr double vaguest = 0.35;
/// A trial ends after so many layers, or so many products on a path.
constexpr int longestTrial = 160;
constexpr int deepestTrial = 3;
/// Smaller tensors are always kept.
constexpr std::int64_t fewestDropped = 64;

/// A result, made ready to be held against several tensors.
struct Specimen {
    Specimen(const Graph& graph, ValueId value, const Rounded& result)
        : dtype(result.tensor.dtype()), encoding(encodingOf(graph, value, result.tensor)),
          real(realValuesOf(result.tensor, encoding).toData()), floor(maskFloorOf(real)),
          noise(noiseOf(result, encoding, real, floor))
    {
    }

    DType dtype;
    std::optional<Encoding> encoding;
    Data real;
    double floor;
    Noise noise;
};

/// What the rule depends on beside the two tensors.
struct Standard {
    const ComparisonOptions& options;
    double leastStep;
    bool isSameModel;
    bool isQuantised;

    /// A few cells scatter more than many.
    static double marginFor(std::int64_t cells)
    {
        return margin * (1 + 2 / std::sqrt(std::max<std::int64_t>(cells, 1)));
    }
    double stepFor(const Specimen& ours) const
    {
        return isFloating(ours.dtype) ? std::max(stepOf(ours.dtype), leastStep) : 0;
    }

    void judge(Pairing& pairing, const Specimen& ours, const Counterparts::Entry& theirs) const
    {
        const auto& own = pairing.own;
        pairing.noise = std::hypot(ours.noise.length, theirs.noise);
        pairing.allowed = marginFor(ours.real.size()) * pairing.noise + stepFor(ours) * own.length;
        if (options.hasTolerance()) {
            const auto most = options.absolute.value_or(1e-6) + options.relative.value_or(1e-4) * own.largest;
            pairing.allowed = most * std::sqrt(ours.real.size());
            pairing.agrees = own.maxAbsolute <= most;
        } else if (isSameModel && isInteger(ours.dtype) && sizeOf(ours.dtype) == 1 && isQuantised) {
            // A few roundings fall the other way.
            pairing.agrees = own.maxAbsolute <= 1.01 * ours.encoding.value_or(Encoding()).scale
                && own.share * static_cast<double>(ours.real.size())
                    <= std::max(1.0, 0.01 * static_cast<double>(ours.real.size()));
        } else {
            // Among floats one wrong cell counts, however many are right.
            pairing.agrees = own.distance <= pairing.allowed
                && (isQuantised || own.maxAbsolute <= 4 * (margin * ours.noise.largest + stepFor(ours) * own.largest));
        }
    }
};

Pairing pairOf(ValueId value, const Specimen& ours, ValueId id, const Counterparts::Entry& theirs,
    const Standard& standard, bool mayRearrange)
{
    Pairing best{{.value = value, .reference = id, .expected = theirs.real, .encoding = ours.encoding},
        {.maxAbsolute = HUGE_VAL,
            .largest = 1,
            .distance = HUGE_VAL,
            .length = theirs.length,
            .ofNorm = HUGE_VAL,
            .cosine = 0,
            .share = 1}};
    const auto views = viewsInShape(theirs.real, ours.real.shape());
    for (std::size_t i = 0; i < views.size() && (i == 0 || mayRearrange) && !best.agrees; ++i) {
        const auto own = discrepancyOf(ours.real, views[i].toData(), std::max(ours.floor, theirs.floor));
        // Cells in their order are the same tensor only under axes that could hold it.
        const bool isForced = i == 1 && withoutOnes(theirs.real.shape()) != withoutOnes(ours.real.shape());
        if (i == 0 || own.distance < best.own.distance || isForced) {
            best.own = own;
            best.match.expected = views[i];
            best.match.isRearranged = i > 0;
            standard.judge(best, ours, theirs);
        }
    }
    return best;
}

/// Whether a few cells leave it possible that the two agree.
bool maySuit(const Specimen& ours, const Counterparts::Entry& theirs, double allowed)
{
    if (viewsInShape(theirs.real, ours.real.shape()).size() > 1)
        return true;
    const auto most = 3 * allowed / std::sqrt(ours.real.size());
    std::size_t far = 0;
    for (std::size_t i = 0; const auto position : samplePositions(ours.real.size())) {
        const auto [a, b] = std::pair(ours.real.at(position), theirs.sample[i++]);
        far += std::abs(a - b) > most && std::max(a, b) >= ours.floor ? 1 : 0;
    }
    return far * 2 <= theirs.sample.size();
}

Tensor inTypeOf(const Match& match, DType dtype, Backend& backend)
{
    auto tensor = match.expected.to(backend);
    if (const auto& encoding = match.encoding) {
        const auto steps = unary(UnaryOp::Round, tensor / encoding->scale) + encoding->zeroPoint;
        tensor = clip(steps, Data::scalar(-HUGE_VAL, dtype).at(0), Data::scalar(HUGE_VAL, dtype).at(0));
    }
    return cast(tensor, dtype);
}

bool isProduct(const Layer& layer)
{
    return traitsOf(layer).isAnyOf({OpKind::MatrixProduct, OpKind::Convolution, OpKind::Attention, OpKind::Recurrence});
}

} // namespace

Sweep::Sweep(Program& program, const Feeds& feeds, const std::map<ValueId, ValueId>& given, const Counterparts& theirs,
    const ComparisonOptions& options)
    : m_program(program), m_graph(program.graph()), m_feeds(feeds), m_theirs(theirs), m_options(options),
      m_leastStep(std::max(isSameModel() && theirs.reference().precision == Precision::Full ? 0 : theirs.coarsestStep(),
          program.backend().precision() == Precision::Half ? stepOf(DType::Float16) : 0)),
      m_rounding(program, findVarying(m_graph, feeds), {m_leastStep, isSameModel(), options.isCancelled}),
      m_isQuantised(isQuantised(m_graph) || theirs.noisiest() > 0), m_cells(m_graph.values.size()),
      m_uses(theirs.reference().tensors.size()), m_room(program.memoryBudget() / 3)
{
    Trial start;
    for (const auto& [id, tensor] : feeds) {
        auto& cell = start.cells[id] = {.own = {tensor}, .type = tensor.type(), .exists = true};
        if (const auto found = given.find(id); found != given.end() && !tensor.container()) {
            cell.pairing = pair(id, cell.own, found->second, Match::Basis::Name);
            cell.position = theirs[found->second].position;
        }
    }
    commit(start);
    for (LayerId id = 0; id < std::ssize(m_graph.layers) && !isCancelled(); ++id) {
        Trial next;
        step(id, next);
        commit(next);
        for (const auto value : m_graph.layer(id).reads()) {
            if (m_room == 0 && m_graph.value(value).consumers.back() == id && !isFed(value))
                m_cells[value].own = {};
        }
    }
}

const Sweep::Cell& Sweep::cellIn(const Trial& trial, ValueId id) const
{
    const auto found = trial.cells.find(id);
    return found != trial.cells.end() ? found->second : m_cells[id];
}

Rounded Sweep::handedOn(ValueId value, const Trial& trial)
{
    if (value == noValue)
        return {};
    const auto& cell = cellIn(trial, value);
    if (!cell.exists)
        return m_graph.value(value).constant ? Rounded{m_program.constant(value)} : Rounded();
    // What agrees exactly stays where it is, as sizes do on the host.
    if (cell.pairing && (cell.pairing->own.maxAbsolute > 0 || !cell.own))
        return {inTypeOf(cell.pairing->match, cell.type.dtype, m_program.backend())};
    return cell.pairing ? Rounded{cell.own.tensor} : cell.own ? cell.own : own(value);
}

/// Its layer, and those of whatever else has been dropped since the last pairings.
std::vector<LayerId> Sweep::droppedBefore(ValueId value) const
{
    std::set<LayerId> layers;
    for (std::vector waiting{value}; !waiting.empty();) {
        const auto producer = m_graph.value(waiting.back()).producer;
        waiting.pop_back();
        if (!layers.insert(producer).second)
            continue;
        std::ranges::copy_if(m_graph.layer(producer).reads(), std::back_inserter(waiting),
            [&](ValueId id) { return m_cells[id].exists && !m_cells[id].own && !m_cells[id].pairing; });
    }
    return {layers.begin(), layers.end()};
}

Rounded Sweep::own(ValueId value)
{
    auto& cell = m_cells[value];
    if (!cell.exists || isFed(value) || (cell.own && !cell.pairing))
        return cell.own;
    // A pairing has dropped at least its shadows.
    return rerun(droppedBefore(value), value, {});
}

Rounded Sweep::rerun(
    std::span<const LayerId> layers, ValueId wanted, const Edit& edit, std::map<ValueId, Rounded> given)
{
    for (const auto id : layers) {
        const auto& layer = m_graph.layer(id);
        std::vector<Rounded> inputs;
        for (const auto value : layer.operands()) {
            inputs.push_back(id == edit.id && edit.constants.contains(value) ? Rounded{edit.constants.at(value)}
                    : given.contains(value)                                  ? given.at(value)
                                                                             : handedOn(value));
        }
        const auto results = m_rounding.resultsOf(id, inputs, id == edit.id && edit.layer ? &*edit.layer : nullptr);
        for (std::size_t i = 0; i < layer.outputs.size(); ++i) {
            if (const auto value = layer.outputs[i]; value != noValue && (value == wanted || !m_cells[value].pairing))
                given[value] = results[i];
        }
    }
    return given[wanted];
}

std::vector<std::pair<ValueId, Match::Basis>> Sweep::hintsFor(ValueId value, const Trial& trial) const
{
    std::vector<std::pair<ValueId, Match::Basis>> hints;
    for (const auto id : m_theirs.namedAs(value))
        hints.emplace_back(id, Match::Basis::Name);
    const auto& layer = m_graph.layer(m_graph.value(value).producer);
    const auto reads = layer.reads();
    const auto paired =
        std::ranges::find_if(reads, [&](ValueId id) { return varies(id) && cellIn(trial, id).pairing; });
    if (paired == reads.end())
        return hints;
    const auto output = static_cast<std::size_t>(std::ranges::find(layer.outputs, value) - layer.outputs.begin());
    for (const auto id : m_theirs.madeAlike(cellIn(trial, *paired).pairing->match.reference, layer, output)) {
        if (std::ranges::count(hints, id, &std::pair<ValueId, Match::Basis>::first) == 0)
            hints.emplace_back(id, Match::Basis::Structure);
    }
    return hints;
}

Pairing Sweep::pair(ValueId value, const Rounded& result, ValueId theirs, Match::Basis basis) const
{
    auto pairing = pairOf(value, Specimen(m_graph, value, result), theirs, m_theirs[theirs],
        {m_options, m_leastStep, isSameModel(), m_isQuantised}, !isSameModel());
    pairing.match.basis = basis;
    pairing.match.layer = m_graph.value(value).producer;
    return pairing;
}

std::optional<Pairing> Sweep::search(ValueId value, const Rounded& result, const Trial& trial, bool& isTelling) const
{
    const Specimen ours(m_graph, value, result);
    const Standard standard{m_options, m_leastStep, false, m_isQuantised};
    isTelling = comparing::isTelling(ours.real, ours.floor);
    if (m_released.contains(value))
        return {};
    // An overflow leaves few different values, and is as much in need of a counterpart.
    const bool hasOverflown = std::ranges::any_of(
        samplePositions(ours.real.size()), [&](std::int64_t cell) { return !(ours.real.at(cell) < HUGE_VAL); });
    const auto length = discrepancyOf(ours.real, ours.real, ours.floor).length;
    // As far as any tensor of this length could be allowed to lie.
    Pairing widest{.own = {.largest = length, .length = length}};
    standard.judge(widest, ours, {.noise = m_theirs.noisiest() * length});
    const auto within = std::min(widest.allowed, vaguest * length);
    auto candidates = hintsFor(value, trial);
    const auto hinted = candidates.size();
    constexpr std::int64_t fewCells = 4;
    if (isTelling && (ours.real.size() >= fewCells || within < 1e-3 * length)) {
        for (const auto id : m_theirs.nearInLength(ours.real.size(), length, within))
            candidates.emplace_back(id, Match::Basis::Values);
    }
    std::optional<Pairing> best;
    for (std::size_t i = 0; i < candidates.size() && !(best && best->own.distance == 0); ++i) {
        const auto [id, basis] = candidates[i];
        const auto& entry = m_theirs[id];
        const bool isAnother = !best || best->match.reference != id;
        if (entry.real.size() != ours.real.size() || !isAnother || (i >= hinted && !maySuit(ours, entry, within)))
            continue;
        auto pairing = pairOf(value, ours, id, entry, standard, true);
        const bool isClear = pairing.own.distance <= vaguest * length || (m_options.hasTolerance() && i < hinted);
        if (pairing.agrees && isClear && (!best || pairing.own.distance < 0.99 * best->own.distance)) {
            pairing.match.basis = basis;
            pairing.match.layer = m_graph.value(value).producer;
            best = std::move(pairing);
        }
    }
    isTelling = isTelling || (hasOverflown && !best);
    return best;
}

void Sweep::step(LayerId id, Trial& trial)
{
    const auto& layer = m_graph.layer(id);
    const auto isOpen = [&](ValueId value) { return !isFed(value); };
    if (layer.isConstant || std::ranges::none_of(layer.writes(), isOpen))
        return;
    for (const auto value : layer.writes() | std::views::filter(isOpen))
        trial.cells[value] = {};
    try {
        std::vector<Rounded> inputs;
        std::int64_t position = 0;
        for (const auto value : layer.operands()) {
            if (!inputs.emplace_back(handedOn(value, trial)) && value != noValue)
                return;
            position = value != noValue && varies(value) ? std::max(position, cellIn(trial, value).position) : position;
        }
        const auto results = m_rounding.resultsOf(id, inputs);
        for (std::size_t i = 0; i < layer.outputs.size(); ++i) {
            const auto value = layer.outputs[i];
            if (value == noValue || isFed(value) || !results[i])
                continue;
            Cell cell{.own = results[i], .type = results[i].tensor.type(), .exists = true, .position = position};
            if (const auto forced = m_forced.find(value); forced != m_forced.end())
                cell.pairing = pair(value, cell.own, forced->second.match.reference, forced->second.match.basis);
            else if (isSameModel() && m_theirs.has(value))
                cell.pairing = pair(value, cell.own, value, Match::Basis::Name);
            else if (!cell.own.tensor.container())
                cell.pairing = search(value, cell.own, trial, cell.isTelling);
            if (cell.pairing && m_theirs[cell.pairing->match.reference].isTelling) {
                cell.isTelling = true;
                cell.position = m_theirs[cell.pairing->match.reference].position;
            }
            trial.cells[value] = std::move(cell);
        }
    } catch (const OutOfMemory&) {
        throw;
    } catch (const Error&) {
        // With the reference's tensors a layer may not run, and what follows it then has no values.
        return;
    }
}

void Sweep::weigh(Trial& trial, ValueId value) const
{
    const auto& before = m_cells[value].pairing;
    const auto& now = trial.cells.at(value).pairing;
    const auto originalOf = [&](const Pairing& pairing) { return m_theirs[pairing.match.reference].original; };
    const bool stays = before && now && now->agrees && originalOf(*before) == originalOf(*now);
    if (before && before->agrees && m_theirs[before->match.reference].isTelling && !stays)
        trial.loses = true;
    if (!now || !now->agrees || !m_theirs[now->match.reference].isTelling)
        return;
    // An error that rounding could explain, but hardly would, counts if it shrinks.
    const bool improves =
        stays && before->own.distance > margin / 2 * before->noise && now->own.distance < before->own.distance / 2;
    const bool isOnlyHandedOn = std::ranges::any_of(trial.cells, [&](const auto& entry) {
        return entry.second.pairing && !entry.second.pairing->agrees
            && originalOf(*entry.second.pairing) == originalOf(*now);
    });
    trial.gains = trial.gains || improves || (!isUsed(now->match.reference) && !isOnlyHandedOn);
}

void Sweep::follow(Trial& trial, bool toTheEnd)
{
    // With how many products lie between the change and each.
    std::map<LayerId, int> waiting;
    const auto spread = [&](ValueId value, int depth) {
        for (const auto consumer : m_graph.value(value).consumers)
            waiting[consumer] = std::max(waiting[consumer], depth);
    };
    for (const auto& entry : trial.cells)
        spread(entry.first, 0);
    for (int count = 0; !waiting.empty() && !isCancelled() && (toTheEnd || (count < longestTrial && !trial.loses));
        ++count) {
        const auto [id, before] = *waiting.begin();
        waiting.erase(waiting.begin());
        const auto& layer = m_graph.layer(id);
        const auto depth = before + (isProduct(layer) ? 1 : 0);
        if (!toTheEnd && (depth > deepestTrial || (trial.gains && depth > 1)))
            continue;
        step(id, trial);
        for (const auto value : layer.writes()) {
            if (!trial.cells.contains(value))
                continue;
            const auto& [old, now] = std::tie(m_cells[value], trial.cells.at(value));
            const bool keepsItsSize = old.exists && now.exists && old.type.shape == now.type.shape;
            const bool isUnchanged = keepsItsSize && old.pairing && now.pairing
                && old.pairing->match.reference == now.pairing->match.reference;
            const bool isSameSizes = keepsItsSize && !varies(value) && old.own && old.own.tensor.size() < fewestDropped
                && old.own.tensor.toData() == now.own.tensor.toData();
            if (!toTheEnd)
                weigh(trial, value);
            if (!isUnchanged && !isSameSizes)
                spread(value, depth);
        }
        if (toTheEnd)
            commit(trial);
    }
}

void Sweep::commit(Trial& trial)
{
    for (auto& [id, cell] : std::exchange(trial.cells, {})) {
        if (const auto& old = m_cells[id].pairing)
            --m_uses[m_theirs[old->match.reference].original];
        if (cell.pairing) {
            ++m_uses[m_theirs[cell.pairing->match.reference].original];
            cell.own.shadows = {};
            cell.own = isFed(id) || elementCount(cell.type.shape) < fewestDropped ? cell.own : Rounded();
        }
        m_room -= std::min(m_room, cell.own ? 3 * cell.own.tensor.byteCount() : 0);
        m_cells[id] = std::move(cell);
    }
}

Sweep::Trial Sweep::tryOut(const Pairing& pairing)
{
    Trial trial;
    auto& cell = trial.cells[pairing.match.value] = m_cells[pairing.match.value];
    cell.pairing = pairing;
    cell.pairing->agrees = false;
    follow(trial, false);
    return trial;
}

Sweep::Trial Sweep::tryWithout(const std::vector<ValueId>& pairings)
{
    Trial trial;
    const auto before = m_released;
    m_released.insert(pairings.begin(), pairings.end());
    for (const auto value : pairings)
        step(m_graph.value(value).producer, trial);
    follow(trial, false);
    m_released = before;
    return trial;
}

void Sweep::force(const Pairing& pairing)
{
    Trial trial;
    m_forced[pairing.match.value] = pairing;
    auto& cell = trial.cells[pairing.match.value] = m_cells[pairing.match.value];
    cell.pairing = pairing;
    cell.position = m_theirs[pairing.match.reference].position;
    follow(trial, true);
    commit(trial);
}

void Sweep::release(const std::vector<ValueId>& pairings)
{
    Trial trial;
    m_released.insert(pairings.begin(), pairings.end());
    for (const auto value : pairings)
        step(m_graph.value(value).producer, trial);
    follow(trial, true);
    commit(trial);
}

} // namespace tensorscope::comparing
