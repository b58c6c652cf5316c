#include "app/window/backward/Explanation.h"

#include "app/desktop/PictureFile.h"
#include "app/desktop/Strings.h"
#include "app/media/AttributionPicture.h"
#include "app/media/Export.h"
#include "app/media/SoundPainter.h"
#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/inspect/Figures.h"

namespace tensorscope {

Explanation::Explanation(const Collaborators& collaborators, Inspector& inspector)
    : Collaborators(collaborators), m_inspector(inspector)
{
    connect(&inspector, &Inspector::changed, this, &Explanation::refresh);
}

void Explanation::setMethod(int method)
{
    m_method = static_cast<AttributionMethod>(std::clamp(method, 0, static_cast<int>(AttributionMethod::GradCam)));
    m_value = noValue;
    m_objective.reset();
    refresh();
}

void Explanation::gradCamHere()
{
    m_method = AttributionMethod::GradCam;
    m_value = m_inspector.value();
    m_objective.reset();
    m_inspector.setTab(Inspector::Explain);
}

void Explanation::refresh()
{
    const auto* backprop = m_debugger.backprop();
    if (backprop != nullptr && backprop->objective == m_objective && m_inspector.tab() == Inspector::Explain)
        return;
    // A finished result stays while another tab is open, but work for it must not hold up the steps.
    if (backprop == nullptr || backprop->objective != m_objective || !m_result) {
        m_jobs.drop(this);
        m_objective.reset();
        m_result.reset();
        m_picture = {};
        m_note.clear();
        m_setup = {};
        m_value = backprop == nullptr ? noValue : m_value;
        Q_EMIT changed();
    }
    if (backprop == nullptr || m_inspector.tab() != Inspector::Explain)
        return;
    m_objective = backprop->objective;
    m_setup = m_debugger.snapshot()->setup;
    const auto failed = [this](const QString& message) {
        m_note = asSentence(message);
        Q_EMIT changed();
    };
    m_jobs.replace(
        {Jobs::Lane::Engine, this, "Attributing", failed},
        [session = m_debugger.session(), setup = m_setup, asked = AttributionRequest{m_method, *m_objective, m_value}](
            Ticket& ticket) {
            auto request = asked;
            const auto picture = toQt(pictureOf(*setup.inputs));
            request.proceeds = [&](double share) {
                ticket.report(share);
                return !ticket.cancelled();
            };
            if (!session->isStarted() || session->setup() != setup)
                fail("the run has changed");
            const auto result = session->attribute(request);
            if (const auto sound = soundOf(*setup.inputs); sound && result.liesOverPicture)
                return std::pair(result, drawSoundAttribution(result.map, *sound));
            return std::pair(result,
                result.tokens == noValue ? drawAttribution(result.map, result.liesOverPicture ? picture : QImage())
                                         : QImage());
        },
        [this](const auto& found) { show(found.first, found.second); });
}

void Explanation::show(const Attribution& result, const QImage& picture)
{
    m_result = result;
    m_picture = picture;
    const auto& analysis = *m_setup.analysis;
    const auto source = analysis.outline->sourceOf(result.value);
    const auto name = source == noEntry ? analysis.graph().value(result.value).name : analysis.outline->path(source);
    const std::array notes{fmt::format("How steeply L changes with each part of {}: the size of its gradient.", name),
        fmt::format("The size of the gradient of {}, averaged over {} noisy copies.", name, result.samples),
        fmt::format("Each part's share of L, on the way from zeros to {}. Over {} points the shares add up to {}, and "
                    "L changes by {}.",
            name, result.samples, numberText(result.total, 4), numberText(result.change, 4)),
        fmt::format("Where {} speaks for L: its channels, weighted by their mean gradients.", name)};
    m_note = toQt(notes[static_cast<std::size_t>(m_method)]);
    Q_EMIT changed();
}

QList<TokenScore> Explanation::tokens() const
{
    constexpr std::int64_t mostTokens = 1024;
    QList<TokenScore> list;
    if (!m_result || !m_setup.inputs->contains(m_result->tokens))
        return list;
    const auto& ids = m_setup.inputs->at(m_result->tokens).data;
    const auto scale = attributionScale(m_result->map);
    for (std::int64_t i = 0; i < std::min({m_result->map.size(), ids.size(), mostTokens}); ++i) {
        const QColor colour(scale.colourOf(m_result->map.at(i)));
        list.push_back({toQt(m_setup.analysis->model->tokenizer
                                ? labelOfToken(*m_setup.analysis->model, static_cast<TokenId>(ids.at(i)))
                                : exactText(ids, i)),
            toQt(numberText(m_result->map.at(i), 2)), colour, inkOn(colour)});
    }
    return list;
}

ColourLegend Explanation::legend() const
{
    return legendOf(m_result ? attributionScale(m_result->map) : ColourScale());
}

void Explanation::save(const QString& file)
{
    if (!m_result)
        return;
    m_jobs.post(Jobs::saving(&m_jobs, "the attribution"),
        [path = toPath(file), result = *m_result, picture = m_picture](Ticket&) {
            if (extensionOf(path) == ".npy")
                writeNpy(path, result.values);
            else
                writePng(path, picture.isNull() ? drawAttribution(result.map, {}) : picture);
        });
}

} // namespace tensorscope
