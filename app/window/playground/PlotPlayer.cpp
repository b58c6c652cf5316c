#include "app/window/playground/PlotPlayer.h"

#include <algorithm>

namespace tensorscope {

PlotPlayer::PlotPlayer(ScriptDocument& scriptDocument, ScriptRunner& runner) : m_runner(runner)
{
    connect(&runner, &ScriptRunner::reported, this, &PlotPlayer::follow);
    connect(&scriptDocument, &ScriptDocument::replaced, this, [this] {
        setPlaying(false);
        m_wantedStep.reset();
        m_isEnlarged.reset();
    });
    connect(&m_clock, &QTimer::timeout, this, [this] {
        moveTo(place() + 1);
        if (!m_wantedStep)
            setPlaying(false);
    });
}

void PlotPlayer::follow()
{
    m_plots.clear();
    std::vector<const Plot*> plots;
    for (const auto& plot : m_runner.plots())
        plots.push_back(m_plots.emplace_back(plot.value<std::shared_ptr<const Plot>>()).get());
    m_steps = stepsOf(plots);
    show();
}

void PlotPlayer::show()
{
    m_shown.clear();
    for (const auto& plot : m_plots)
        m_shown.push_back(QVariant::fromValue(
            m_wantedStep && !m_steps.empty() ? std::make_shared<const Plot>(plotAt(*plot, step())) : plot));
    Q_EMIT changed();
}

int PlotPlayer::place() const
{
    const auto after = m_wantedStep ? std::ranges::upper_bound(m_steps, *m_wantedStep) : m_steps.end();
    return std::max(0, static_cast<int>(after - m_steps.begin()) - 1);
}

void PlotPlayer::moveTo(int place)
{
    place = std::max(place, 0);
    m_wantedStep = place + 1 < count() ? std::optional(m_steps[place]) : std::nullopt;
    show();
}

void PlotPlayer::setPlace(int place)
{
    setPlaying(false);
    moveTo(place);
}

void PlotPlayer::setPlaying(bool playing)
{
    constexpr int wholeMilliseconds = 8000;
    if (playing == isPlaying() || (playing && count() < 2))
        return;
    if (playing && place() + 1 == count())
        moveTo(0);
    if (playing)
        m_clock.start(std::clamp(wholeMilliseconds / count(), 20, 900));
    else
        m_clock.stop();
    Q_EMIT playingChanged();
}

bool PlotPlayer::isLarge() const
{
    return !m_steps.empty() || std::ranges::any_of(m_plots, &Plot::isLarge);
}

bool PlotPlayer::isEnlarged() const
{
    return !m_plots.empty() && m_isEnlarged.value_or(isLarge());
}

void PlotPlayer::setEnlarged(bool enlarged)
{
    if (!enlarged)
        setPlaying(false);
    if (!m_plots.empty())
        m_isEnlarged = enlarged;
    Q_EMIT changed();
}

} // namespace tensorscope
