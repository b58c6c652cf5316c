#include "core/train/Trainer.h"

#include "core/backward/BackwardRun.h"
#include "core/debug/Guards.h"
#include "core/formats/Files.h"
#include "core/formats/Labels.h"
#include "core/graph/Edits.h"
#include "core/tensor/Operations.h"
#include "core/train/Batching.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

namespace tensorscope {
namespace {

Model untangled(Model model)
{
    untangleWeights(model);
    return model;
}

Sampler samplerFor(const Dataset& examples, const TrainingOptions& options)
{
    return {examples.size, options.batch, options.shuffle ? std::optional(options.seed) : std::nullopt};
}

bool learns(const Parameter& parameter)
{
    return parameter.role == Parameter::Role::Weight && !parameter.frozen;
}

/// Small updates would be lost in half precision.
Tensor atLeastSingle(const Tensor& x, Backend& backend)
{
    return cast(x.to(backend), promote(x.dtype(), DType::Float32));
}

/// What the layers of a run would make of their running statistics. `body` is its graph, or null for the model's own.
void noteStatistics(std::span<const StatisticUpdate> updates, Run& run, const Graph* body, PartResult& result)
{
    auto& backend = run.program().backend();
    const auto hasRun = [&](LayerId layer) { return run.recordSoFar().layers[layer].state == LayerState::Done; };
    for (const auto& [id, next, momentum, place, captured] : updates) {
        if (place == body && std::ranges::all_of(run.program().graph().value(captured).consumers, hasRun)) {
            result.statistics.push_back({id, momentum, atLeastSingle(run.tensor(captured).detached(), backend),
                atLeastSingle(next([&](ValueId value) { return run.tensor(value); }).detached(), backend)});
        }
    }
}

void moveStatistics(
    const PartResult& result, std::map<ValueId, Tensor>& values, std::map<ValueId, ParameterChange>& changes)
{
    std::set<ValueId> updated;
    for (const auto& [id, momentum, old, next] : result.statistics) {
        auto& change = changes[id];
        change.before = change.before ? change.before : old;
        // A module that is called twice should have started from what its first call left.
        change.after = updated.insert(id).second ? next : multiplyAdd(values[id] - old, momentum, next);
        values[id] = change.after;
    }
}

void addTo(Score& score, const PartResult& result, double share)
{
    for (const auto& loss : toData(result.losses))
        score.loss += loss.at(0);
    if (result.accuracy && share > 0)
        score.accuracy = score.accuracy.value_or(0) + result.accuracy.toData().at(0) * share;
}

std::vector<std::int64_t> positionsBetween(std::int64_t first, std::int64_t end)
{
    std::vector<std::int64_t> positions(end - first);
    std::iota(positions.begin(), positions.end(), first);
    return positions;
}

} // namespace

Trainer::Trainer(const Model& model, std::shared_ptr<const Registry> registry, std::shared_ptr<Backend> backend,
    Dataset examples, TrainingOptions options)
    : m_registry(std::move(registry)), m_backend(std::move(backend)), m_examples(std::move(examples)),
      m_given(untangled(model)), m_batched(m_given), m_parameters(parametersOf(m_given)), m_restraints(m_given.graph),
      m_criterion(m_given.graph, options.loss, options.output), m_optimiser(options.optimiser),
      m_sampler(samplerFor(m_examples, options))
{
    setOptions(std::move(options));
    m_fixedBatch = loosenBatch(m_batched, m_criterion.scores(), m_examples, m_registry, m_backend);
}

void Trainer::setOptions(TrainingOptions options)
{
    auto parameters = m_parameters;
    freeze(parameters, options.freeze);
    Criterion criterion(m_given.graph, options.loss, options.output);
    auto sampler = samplerFor(m_examples, options);
    m_optimiser.setOptions(options.optimiser);
    m_parameters = std::move(parameters);
    if (options.loss != m_options.loss || options.output != m_options.output) {
        m_criterion = std::move(criterion);
        m_isFitted = false;
    }
    m_sampler = std::move(sampler);
    m_options = std::move(options);
    m_replayer = {};
}

Trainer::Stage& Trainer::stage(Mode mode)
{
    auto& stage = m_stages[mode];
    if (!stage.program) {
        if (const auto lost = m_given.metadata.find(lostInTrainingKey);
            lost != m_given.metadata.end() && mode == Mode::Train) {
            fail("{}: its graph lacks {}; train it in eval mode", m_given.name, lost->second);
        }
        stage.model = std::make_shared<Model>(m_batched);
        stage.updates = enterMode(stage.model->graph, mode);
        // A model that was exported for training also gives statistics, which it now no longer computes.
        std::erase_if(stage.model->graph.outputs, [&](ValueId id) {
            return stage.model->graph.value(id).producer == noLayer && m_batched.graph.value(id).producer != noLayer;
        });
        stage.program = std::make_shared<Program>(stage.model, m_registry, m_backend);
    }
    return stage;
}

std::vector<Batch> Trainer::partsOf(const Batch& batch) const
{
    if (!m_fixedBatch)
        return {batch};
    std::vector<Batch> parts;
    for (std::int64_t first = 0; first < batch.size(); first += *m_fixedBatch) {
        auto positions = positionsBetween(first, std::min(first + *m_fixedBatch, batch.size()));
        const auto target = batch.take(positions).target;
        // The rest of a short part is filled with examples that have no target, and so do not count.
        for (std::size_t again = 0; std::ssize(positions) < *m_fixedBatch; ++again)
            positions.push_back(positions[again]);
        parts.push_back({batch.take(positions).inputs, target});
    }
    return parts;
}

void Trainer::checkBatchSizes(const Dataset& examples) const
{
    const auto& graph = m_given.graph;
    if (std::ranges::all_of(graph.inputs, [&](ValueId id) { return graph.value(id).ranges.empty(); }))
        return;
    const auto example = examples.take(positionsBetween(0, 1));
    const auto checkSize = [&](std::int64_t size) {
        InputShapes shapes;
        for (const auto& [id, data] : example.inputs) {
            auto& shape = shapes[id] = data.shape();
            if (!shape.empty())
                shape.front() = m_fixedBatch.value_or(size);
            checkShape(m_batched.graph.value(id), shape);
        }
        checkGuards(m_given, shapes);
    };
    const auto whole = std::min(m_options.batch, examples.size);
    naming(fmt::format("a batch of {}", whole), [&] { checkSize(whole); });
    if (const auto rest = examples.size % whole; rest > 0)
        naming(fmt::format("{}: its last batch, of {}", examples.name, rest), [&] { checkSize(rest); });
}

std::uint64_t Trainer::streamOfPart(std::size_t part) const
{
    return (m_options.seed * 1'000'003 + m_steps) * 1'000'003 + part;
}

Feeds Trainer::feedsFor(const Batch& part, const Tensors& values) const
{
    Feeds feeds;
    for (const auto& [id, tensor] : values)
        feeds[id] = cast(tensor, m_given.graph.value(id).constant->dtype);
    for (const auto& [id, data] : part.inputs)
        feeds[id] = Tensor::from(data, *m_backend);
    return feeds;
}

Run Trainer::start(Stage& stage, const Feeds& feeds, bool learns) const
{
    const bool isOutput = std::ranges::count(stage.model->graph.outputs, m_criterion.scores()) > 0;
    return {stage.program, feeds, {.keepAll = learns || !isOutput, .traces = learns}};
}

void Trainer::withScores(Run& run, const std::function<void(const Tensor&)>& use) const
{
    run.advance();
    const auto scores = run.tensor(m_criterion.scores());
    if (!scores) {
        const auto& failures = run.record().failures;
        fail("{}", failures.empty() ? "nothing gives the model's output" : failures.front().message);
    }
    try {
        use(scores);
    } catch (const DeferredError&) {
        throw;
    } catch (const Error& error) {
        fail("cannot score {}: {}", m_given.graph.value(m_criterion.scores()).name, error.what());
    }
}

void Trainer::fitCriterion()
{
    if (m_isFitted)
        return;
    auto run =
        start(stage(Mode::Eval), feedsFor(partsOf(m_examples.take(positionsBetween(0, 1))).front(), m_values), false);
    withScores(run, [&](const Tensor& scores) { m_criterion.fit(scores, m_examples.targets); });
    m_isFitted = true;
}

Objective Trainer::objectiveOf(const Tensor& target, double share) const
{
    auto objective = m_criterion.objective(target, share);
    for (const auto& [weight, penalty] : m_restraints.penalties())
        objective.terms.push_back({weight, [penalty = penalty, share](const Tensor& x) { return penalty(x) * share; }});
    objective.text += m_restraints.penalties().empty() ? "" : " + regularisers";
    return objective;
}

PartResult Trainer::scored(Run& run, const Tensor& target, double share) const
{
    PartResult result;
    withScores(run, [&](const Tensor& scores) {
        for (const auto& term : objectiveOf(target, share).terms)
            result.losses.push_back(term.score(run.tensor(term.value)));
        result.accuracy = m_criterion.accuracy(scores, target);
    });
    return result;
}

PartResult Trainer::learnFrom(
    const Batch& part, const Tensors& values, double share, const std::vector<ValueId>& weights)
{
    auto& now = stage(m_options.mode);
    const auto feeds = feedsFor(part, values);
    std::vector inputs{Tensor::from(part.target, *m_backend)};
    std::vector key{std::bit_cast<std::int64_t>(share)};
    for (const auto& [id, tensor] : feeds) {
        key.push_back(id);
        inputs.push_back(tensor);
    }
    PartResult result;
    const auto both = [&]() -> std::optional<Replayer::Outcome> {
        const std::int64_t draws = m_backend->draws();
        auto run = start(now, feeds, true);
        PartResult inBodies;
        if (std::ranges::any_of(now.updates, &StatisticUpdate::body)) {
            run.addHook({.afterBody = [&](Run& body) {
                noteStatistics(now.updates, body, &body.program().graph(), inBodies);
            }});
        }
        result = scored(run, inputs.front(), share);
        BackwardRun pass(run, objectiveOf(inputs.front(), share), {.sources = weights});
        pass.finish();
        for (const auto id : weights)
            result.gradients.push_back(pass.sumSoFar(id) ? atLeastSingle(pass.sumSoFar(id), *m_backend) : Tensor());
        result.statistics = std::move(inBodies.statistics);
        noteStatistics(now.updates, run, nullptr, result);
        now.draws = now.draws || m_backend->draws() != draws;
        // A replay would hold at once what the budget has made this run drop.
        return now.draws || run.hasBeenShortOfRoom() ? std::nullopt : std::optional(result.asOutcome());
    };
    const auto outcome =
        now.draws ? both() : m_replayer.run({*m_backend, std::move(key), inputs, now.program->roomForPlans()}, both);
    return outcome ? PartResult::of(*outcome) : result;
}

Score Trainer::step()
{
    m_restraints.expectKnown();
    auto& now = stage(m_options.mode);
    if (m_fixedBatch && *m_fixedBatch != m_options.batch && !now.updates.empty()) {
        fail(
            "{}: it takes batches of {} only, so its BatchNorm cannot see one of {}; choose that size or eval mode, or "
            "export it with a dynamic batch",
            m_given.name, *m_fixedBatch, m_options.batch);
    }
    std::vector<ValueId> weights;
    for (const auto& parameter : m_parameters) {
        if (!learns(parameter))
            continue;
        weights.push_back(parameter.value);
        if (!m_values.contains(parameter.value)) {
            const auto data = m_given.graph.value(parameter.value).constant->load();
            m_values[parameter.value] = atLeastSingle(Tensor::from(data, *m_backend), *m_backend);
        }
    }
    if (weights.empty())
        fail("{}: {}, so there is nothing to train", m_given.name,
            m_parameters.empty() ? "it has no floating weights" : "every weight is frozen");

    checkBatchSizes(m_examples);
    fitCriterion();
    const auto batch = m_examples.take(m_sampler.positions(m_steps));
    const auto parts = partsOf(batch);
    const auto counted = std::max(m_criterion.countIn(batch.target), 1.0);
    Score score;
    auto values = m_values;
    std::map<ValueId, ParameterChange> changes;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const auto& part = parts[index];
        const auto share = m_criterion.countIn(part.target) / counted;
        setRandomStream(*now.model, streamOfPart(index));
        const auto result = learnFrom(part, values, share, weights);
        addTo(score, result, share);
        for (std::size_t i = 0; i < weights.size(); ++i) {
            if (const auto& gradient = result.gradients[i]) {
                auto& sum = changes[weights[i]].gradient;
                sum = sum ? sum + gradient : gradient;
            }
        }
        moveStatistics(result, values, changes);
    }
    if (!std::isfinite(score.loss)) {
        fail("the loss of step {} is {}; {}", m_steps + 1, std::isnan(score.loss) ? "NaN" : "infinite",
            m_steps == 0 ? "check the data and the weights" : "lower the learning rate, or check the data");
    }
    if (std::ranges::none_of(changes, [](const auto& entry) { return bool(entry.second.gradient); }))
        fail("{}: no gradient reaches a weight that is not frozen", m_given.name);

    for (auto& [id, change] : changes) {
        if (change.gradient) {
            change.before = values[id];
            values[id] = change.after =
                m_restraints.constrained(id, m_optimiser.step(id, change.before, change.gradient));
        }
    }
    m_values = std::move(values);
    m_changes = std::move(changes);
    ++m_steps;
    return score;
}

Rehearsal Trainer::rehearsal()
{
    auto model = std::make_shared<Model>(*stage(m_options.mode).model);
    checkBatchSizes(m_examples);
    fitCriterion();
    setRandomStream(*model, streamOfPart(0));
    storeValuesIn(*model);
    auto part = partsOf(m_examples.take(m_sampler.positions(m_steps))).front();
    auto objective = objectiveOf(Tensor::from(part.target, m_backend->host()), 1);
    return {std::move(model), std::move(part), std::move(objective)};
}

Score Trainer::evaluate(const Dataset& examples, const std::function<bool(std::int64_t)>& goesOn)
{
    checkBatchSizes(examples);
    fitCriterion();
    Score sums;
    double counted = 0;
    std::int64_t done = 0;
    while (done < examples.size && (done == 0 || !goesOn || goesOn(done))) {
        const auto end = std::min(done + m_options.batch, examples.size);
        for (const auto& part : partsOf(examples.take(positionsBetween(done, end)))) {
            auto run = start(stage(Mode::Eval), feedsFor(part, m_values), false);
            const auto count = m_criterion.countIn(part.target);
            withScores(run, [&](const Tensor& scores) { m_criterion.check(scores, part.target); });
            addTo(sums, scored(run, Tensor::from(part.target, *m_backend), count), count);
            counted += count;
        }
        done = end;
    }
    return {sums.loss / counted, sums.accuracy ? std::optional(*sums.accuracy / counted) : std::nullopt};
}

void Trainer::storeValuesIn(Model& model) const
{
    std::vector<Tensor> tensors;
    for (const auto& [id, tensor] : m_values)
        tensors.push_back(cast(tensor, m_given.graph.value(id).constant->dtype));
    const auto arrays = toData(tensors);
    std::map<ValueId, Constant> constants;
    for (auto array = arrays.begin(); const auto& entry : m_values)
        constants[entry.first] = constantOf(*array++);
    replaceConstants(model.graph, constants);
    if (auto names = m_examples.classNames; !names.empty() && m_steps > 0) {
        names.resize(std::max(names.size(), static_cast<std::size_t>(m_criterion.classCount())));
        setLabels(model, names);
    }
}

Model Trainer::model() const
{
    auto model = m_given;
    storeValuesIn(model);
    return model;
}

} // namespace tensorscope
