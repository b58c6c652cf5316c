// The part of Session that looks at the passes, and moves neither.

#include "core/cpu/CpuBackend.h"
#include "core/diagnose/Agreement.h"
#include "core/diagnose/GradientProblems.h"
#include "core/session/Session.h"
#include "core/tensor/Operations.h"

namespace tensorscope {
namespace {

std::map<ValueId, Written> writtenIn(const Snapshot& snapshot)
{
    std::map<ValueId, Written> written;
    std::vector<Tensor> tensors;
    std::vector<std::optional<Data>*> places;
    for (ValueId id = 0; id < std::ssize(snapshot.tensors); ++id) {
        if (!snapshot.tensors[id] || snapshot.tensors[id].size() > mostWrittenCells)
            continue;
        tensors.push_back(snapshot.tensors[id]);
        places.push_back(&written[id].values);
        if (snapshot.backprop && snapshot.backprop->sums[id]) {
            tensors.push_back(snapshot.backprop->sums[id]);
            places.push_back(&written[id].gradient);
        }
    }
    for (std::size_t i = 0; const auto& array : toData(tensors))
        *places[i++] = array;
    return written;
}

/// The map as the sound's spectrogram is shown, with time across and only where it is heard; if it runs over time.
std::optional<Data> mapOverSound(
    const Attribution& attribution, const SoundSpan& span, bool isOfInput, const AxisList& axes)
{
    const auto host = makeCpuBackend(1);
    auto map = Tensor::from(attribution.map, *host);
    if (isOfInput) {
        map = cast(Tensor::from(attribution.values, *host), DType::Float32);
        map = span.timeAxis > 0 ? narrow(map, 0, 0, 1) : map;
        map = reshape(moveAxis(map, span.timeAxis, -1), {-1, map.size(span.timeAxis)});
    } else if (map.rank() == 2 && span.timeAxis < span.frequencyAxis) {
        map = transpose(map);
    } else if (const auto time = findAxis(axes, AxisRole::Time);
        map.rank() == 1 && time >= 0 && axes[time].size == map.size()) {
        map = unsqueeze(map, {0});
    } else {
        return std::nullopt;
    }
    return flip(narrow(map, 1, 0, span.heardOf(map.size(1))), 0).toData();
}

} // namespace

Run& Session::forward()
{
    if (!isStarted())
        fail("the run has ended");
    return *m_forward.run();
}

BackwardRun& Session::backward()
{
    if (!m_backward)
        fail("the backward pass has ended");
    return m_backward->run();
}

Tensor Session::tensor(ValueId value)
{
    const auto& known = model().graph.value(value);
    auto found = isStarted() ? forward().tensor(value) : known.constant ? program()->constant(value) : Tensor();
    if (!found)
        fail("the run has not computed {}", known.name);
    return found;
}

Snapshot Session::snapshot()
{
    forward();
    if (!m_facts)
        m_facts.emplace(analysis());
    auto now = m_forward.snapshot();
    now.backprop = m_backward ? m_backward->snapshot() : nullptr;
    now.roof = now.recording ? std::nullopt : m_roof;
    now.facts = m_facts->update(&now.record, now.backprop.get());
    now.firstNonFinite = m_facts->firstNonFinite();
    if (m_setup.analysis->presentation.showsValues)
        now.written = writtenIn(now);
    return now;
}

std::vector<Problem> Session::problems()
{
    auto& run = forward();
    auto problems = m_forward.problems();
    const auto* answers =
        m_setup.file && m_setup.file->model == m_setup.analysis->model ? m_setup.file->answers.get() : nullptr;
    if (answers != nullptr)
        addAgreement(problems, *answers, run, m_backward && m_target.isDefault() ? &backward() : nullptr);
    if (!m_backward)
        return problems;
    auto& pass = backward();
    const auto gradientAfter = [&](ValueId id, LayerId layer) {
        return pass.sumSoFar(id) || !pass.finished() ? pass.sumSoFar(id) : pass.repeatedUpTo(layer).sumSoFar(id);
    };
    addGradientProblems(problems, m_setup.graph(), RunRecord(run.recordSoFar()), std::bind_front(&Run::tensor, &run),
        {pass.plan(), pass.record(), gradientAfter});
    return problems;
}

Slope Session::checkGradient(ValueId value, std::int64_t position)
{
    backward();
    return m_backward->check(value, position, m_setup, m_options.analyser);
}

Attribution Session::attribute(AttributionRequest request)
{
    const auto feeds = setup().feeds();
    request.hasPicture = !pictureOf(*m_setup.inputs).isNull();
    auto result = tensorscope::attribute(program(), feeds, request);
    if (const auto sound = soundOf(*m_setup.inputs); sound && result.tokens == noValue) {
        const bool isOfInput =
            m_setup.inputs->contains(result.value) && m_setup.inputs->at(result.value).sound == sound;
        const auto map = mapOverSound(result, *sound, isOfInput, analysis().axes.of(result.value));
        result.liesOverPicture = map.has_value();
        result.map = map.value_or(result.map);
    }
    return result;
}

} // namespace tensorscope
