#include "app/window/inspector/Inspector.h"

#include "app/report/Details.h"
#include "core/formats/Weights.h"
#include "core/graph/LowBits.h"
#include "core/inspect/AttentionMaps.h"
#include "core/inspect/Figures.h"

namespace tensorscope {
namespace {

QString whyMissing(const Analysis& analysis, const Snapshot* snapshot, ValueId value)
{
    if (snapshot == nullptr)
        return "Run the model (F5) to see this tensor.";
    const auto producer = analysis.graph().value(value).producer;
    if (producer == noLayer)
        return "This input has no values. Give it a file or a shape.";
    for (const auto& failure : snapshot->record.failures) {
        if (failure.layer == producer)
            return toQt(failure.message);
    }
    switch (snapshot->record.layers[producer].state) {
    case LayerState::Blocked:
        return "This layer cannot run, because one before it failed.";
    case LayerState::Skipped:
        return "This layer was not needed: a tensor after it was replaced.";
    default:
        return "This layer has not run yet. Step (F10) or go on (F5).";
    }
}

/// Empty unless the value is quantised. The scale and the zero point are weights, or come from the run.
auto quantisedReader(const Analysis& analysis, const Debugger& debugger, ValueId value)
{
    decltype(TensorProbe::Source::readQuantised) reader;
    if (const auto found = findQuantisation(analysis.graph(), value)) {
        reader = [model = analysis.model, snapshot = debugger.snapshot(), session = debugger.session(),
                     quantisation = *found](const Tensor& integers) {
            return readQuantised(integers, quantisation, [&](ValueId id) {
                if (snapshot && snapshot->tensors[id])
                    return snapshot->tensors[id];
                const auto& constant = model->graph.value(id).constant;
                return constant ? session->weight(*constant, integers.backend()) : Tensor();
            });
        };
    }
    return reader;
}

} // namespace

Inspector::Inspector(const Collaborators& collaborators)
    : Collaborators(collaborators), m_probe(m_jobs, m_document.scratch()), m_gradient(m_jobs, m_document.scratch())
{
    m_probe.lead(m_gradient);
    connect(&m_debugger, &Debugger::changed, this, [this] {
        const bool backward = m_debugger.goesBackward();
        if (std::exchange(m_wentBackward, backward) != backward && (backward || m_tab == Step || m_tab == Explain))
            m_tab =
                backward || (m_document.isOpen() && m_document.analysis()->presentation.showsValues) ? Step : Outputs;
    });
    connect(&m_document, &Document::replaced, this, [this] {
        if (!m_document.isOpen())
            return;
        const bool teaches = m_document.analysis()->presentation.showsValues;
        if (holdsOnlyWeights(*m_document.analysis()->model))
            m_tab = Weights;
        else if (!m_document.opening().revises && (teaches || m_tab == Step || m_tab == Weights))
            m_tab = teaches ? Step : Outputs;
    });
    connect(&m_selection, &Selection::changed, this, [this] {
        m_current = 0;
        findAttention();
        refresh();
    });
    connect(&m_debugger, &Debugger::changed, this, &Inspector::refresh);
    connect(&m_inputs, &InputList::changed, this, [this] {
        if (!m_debugger.isStarted())
            refresh();
    });
}

void Inspector::setTab(int tab)
{
    m_tab = tab == Attention && attends()
        ? Attention
        : static_cast<Tab>(std::clamp<int>(tab, Outputs, m_debugger.goesBackward() ? Explain : Step));
    m_current = 0;
    refresh();
}

void Inspector::setCurrent(int current)
{
    m_current = current >= 0 && current < std::ssize(m_values) ? current : 0;
    refresh();
}

void Inspector::findAttention()
{
    m_attending.clear();
    const auto entry = m_selection.entry();
    if (entry == noEntry)
        return;
    const auto& analysis = *m_document.analysis();
    for (auto id = entry; id < (*analysis.outline)[entry].end; ++id) {
        const auto& inner = (*analysis.outline)[id];
        if (inner.kind == Outline::Kind::Layer && inner.value != noValue
            && tensorscope::attends(analysis.graph(), inner.layer))
            m_attending.push_back(inner.value);
    }
    if (m_tab == Attention && !attends())
        m_tab = Outputs;
}

void Inspector::aimAtAttention()
{
    const auto& snapshot = m_debugger.snapshot();
    if (!snapshot || !snapshot->record.values[value()].type)
        return m_probe.clear(whyMissing(*m_document.analysis(), snapshot.get(), value()));
    using enum AxisRole;
    const auto count = m_inputs.tokenLabels() ? std::ssize(*m_inputs.tokenLabels()) : -1;
    auto axes = axesOf({1, -1, count, count}, {Batch, Head, Query, Key});
    // The queries or the keys may run over a sound.
    const auto& layer = m_document.graph().layer(m_document.graph().value(value()).producer);
    const auto& known = m_document.analysis()->axes;
    for (const std::size_t side : {0, 1}) {
        const bool isFused = layer.inputs.size() > 2;
        const auto& own = known.of(isFused ? layer.inputs[side] : value());
        if (const auto at = std::ssize(own) - (isFused || side == 0 ? 2 : 1);
            at >= 0 && own[at].role == Time && m_inputs.hasSound())
            axes[2 + side] = own[at];
    }
    m_probe.look({.read =
                      [snapshot, layer = m_document.graph().value(value()).producer] {
                          return attentionMaps(*snapshot->liveRun(), layer);
                      },
        .known = m_inputs.labelled(axes),
        .axes = PlaneAxes{1, 2, 3, Shape(4)}});
}

void Inspector::refresh()
{
    m_values.clear();
    if (m_selection.entry() != noEntry) {
        const auto border = borderOf(*m_document.analysis(), m_selection.entry());
        m_values = m_tab == Attention ? m_attending
            : m_tab == Inputs         ? border.inputs
            : m_tab == Weights        ? border.weights
                                      : border.outputs;
    }
    aim();
    Q_EMIT changed();
}

void Inspector::aim()
{
    const auto id = value();
    const auto* backprop = m_debugger.backprop();
    const bool followsInput = id != noValue && !m_document.graph().value(id).constant;
    const auto own = id == noValue ? AxisList() : m_document.analysis()->axes.of(id);
    const auto axes = followsInput ? m_inputs.labelled(own) : own;
    const auto underlay = followsInput ? m_inputs.picture() : QImage();
    if (backprop != nullptr && id != noValue && m_tab < Details
        && (backprop->sums[id] || backprop->record.gradients[id])) {
        TensorProbe::Source source{backprop->sums[id], {}, axes, underlay};
        if (!source.tensor)
            source.read = [session = m_debugger.session(), id] { return session->backward().gradient(id); };
        m_gradient.look(source);
    } else {
        m_gradient.clear();
    }
    if (id != noValue && m_tab == Attention)
        return aimAtAttention();
    if (id == noValue || m_tab >= Details) {
        m_probe.clear(m_tab == Weights ? "It has no weights." : m_tab == Inputs ? "It reads no other tensor." : "");
        return;
    }
    const auto& analysis = *m_document.analysis();
    const auto& snapshot = m_debugger.snapshot();
    const auto& prepared = m_inputs.prepared();
    TensorProbe::Source source{
        .known = axes, .underlay = underlay, .readQuantised = quantisedReader(analysis, m_debugger, id)};
    source.sampleRate = [model = analysis.model, prepared] {
        return playbackRate(*model, prepared ? *prepared : PreparedInputs());
    };
    if (snapshot && snapshot->tensors[id]) {
        source.tensor = snapshot->tensors[id];
    } else if (snapshot && snapshot->record.values[id].type) {
        source.read = [snapshot, id] { return snapshot->fetch(id); };
    } else if (const auto& constant = analysis.graph().value(id).constant) {
        const auto backend = snapshot ? snapshot->setup.backend : m_document.scratch();
        source.read = [constant, backend, session = m_debugger.session()] {
            return session->weight(*constant, *backend);
        };
    } else if (prepared && prepared->contains(id)) {
        source.tensor = Tensor::from(prepared->at(id).data, *m_document.scratch());
    } else {
        return m_probe.clear(whyMissing(analysis, snapshot.get(), id));
    }
    m_probe.look(source);
}

QString Inspector::gradientNote() const
{
    const auto* backprop = m_debugger.backprop();
    const auto id = value();
    if (backprop == nullptr || id == noValue || m_tab == Attention)
        return {};
    if (const auto* type = typeOf(*m_document.analysis(), m_debugger.record(), id);
        type != nullptr && !isFloating(type->dtype))
        return toQt(fmt::format("No gradient: it is {}", nameOf(type->dtype)));
    if (!backprop->sums[id] && !backprop->record.gradients[id])
        return backprop->isComplete(id) ? "No gradient reaches it" : "No gradient yet";
    return toQt(backprop->isComplete(id)
            ? "Gradient"
            : fmt::format("Gradient, {} of {} so far", backprop->record.arrived[id], backprop->plan.uses[id]));
}

void Inspector::reveal(ValueId value, std::int64_t cell)
{
    if (m_selection.entry() == noEntry)
        return;
    const auto border = borderOf(*m_document.analysis(), m_selection.entry());
    for (const auto& [tab, values] :
        {std::pair(Outputs, border.outputs), std::pair(Inputs, border.inputs), std::pair(Weights, border.weights)}) {
        if (const auto found = std::ranges::find(values, value); found != values.end()) {
            m_tab = tab;
            m_current = static_cast<int>(found - values.begin());
            refresh();
            if (cell >= 0)
                m_probe.reveal(cell);
            return;
        }
    }
}

void Inspector::goTo(ValueId value, std::int64_t cell, bool bringsIntoView)
{
    const auto& analysis = *m_document.analysis();
    auto entry = analysis.outline->sourceOf(value);
    const auto& readers = analysis.graph().value(value).consumers;
    if (entry == noEntry && !readers.empty()) {
        const auto current = m_selection.entry();
        const bool staysHere = current != noEntry && std::ranges::count(borderOf(analysis, current).weights, value) > 0;
        entry = staysHere ? current : analysis.outline->entryOf(readers.front());
    }
    m_selection.select(entry, bringsIntoView);
    reveal(value, cell);
}

QString Inspector::title() const
{
    const auto entry = m_selection.entry();
    return entry == noEntry ? m_document.name() : toQt(m_document.outline().path(entry));
}

QString Inspector::subtitle() const
{
    if (m_selection.entry() == noEntry)
        return "Select a layer to see its tensors.";
    const auto& analysis = *m_document.analysis();
    auto text = describe(analysis, m_selection.entry());
    if (m_tab == Attention)
        return "Attention by head: a row for each query";
    if (const auto* type = value() == noValue ? nullptr : typeOf(analysis, m_debugger.record(), value())) {
        const auto& constant = analysis.graph().value(value()).constant;
        const auto blocks = constant ? constant->load.blockType() : std::nullopt;
        const auto* lowBits = lowBitTypeOf(analysis.graph().value(value()));
        const std::string_view stored = blocks ? layoutOf(*blocks).name : lowBits != nullptr ? lowBits->name : "";
        text += fmt::format(" · {} · {}",
            !stored.empty() ? fmt::format("{} {}", stored, shapeText(type->shape)) : typeText(*type),
            bytesText(static_cast<double>(blocks ? constant->storedBytes() : type->byteCount())));
    }
    return toQt(text);
}

QList<Choice> Inspector::tensors() const
{
    QList<Choice> list;
    for (const auto id : m_values) {
        const auto& analysis = *m_document.analysis();
        list.push_back({toQt(analysis.graph().value(id).name), toQt(shapeTextOf(analysis, m_debugger.record(), id))});
    }
    return list;
}

QList<DetailGroup> Inspector::details() const
{
    QList<DetailGroup> list;
    const auto entry = m_selection.entry();
    if (!m_document.isOpen() || !m_debugger.facts() || (entry != noEntry && m_tab != Details))
        return list;
    const auto& analysis = *m_document.analysis();
    for (const auto& section : entry == noEntry
            ? detailsOf(analysis)
            : detailsOf(analysis, m_debugger.record(), (*m_debugger.facts())[entry], entry)) {
        list.push_back({toQt(section.title)});
        for (const auto& [name, text] : section.rows)
            list.back().rows.push_back({toQt(name), toQt(text)});
    }
    return list;
}

} // namespace tensorscope
