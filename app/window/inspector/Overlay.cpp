#include "app/window/inspector/Overlay.h"

#include "app/desktop/PictureFile.h"
#include "app/desktop/Strings.h"

namespace tensorscope {
namespace {

/// The findings of the chosen reading, or of the most credible. Of equals, the first wins.
std::pair<int, Detections> bestDetections(const Snapshot& snapshot, const std::vector<Reading>& readings, QSize picture,
    const DetectionOptions& options, std::optional<ValueId> chosen)
{
    const bool isChosen = chosen && std::ranges::count(readings, *chosen, &Reading::value) > 0;
    std::map<ValueId, Data> arrays;
    std::pair<int, Detections> best{-1, {}};
    for (int index = 0; index < std::ssize(readings); ++index) {
        const auto& reading = readings[index];
        if (isChosen && reading.value != *chosen)
            continue;
        auto needed = reading.companions;
        needed.push_back(reading.value);
        for (const auto id : needed) {
            if (!arrays.contains(id))
                arrays[id] = snapshot.tensors[id].toData();
        }
        auto found = detectionsOf(*snapshot.setup.analysis->model, reading, arrays, picture, options);
        if (best.first < 0 || found.credibility > best.second.credibility)
            best = {index, std::move(found)};
    }
    return best;
}

} // namespace

Overlay::Overlay(Jobs& jobs, Document& document, Debugger& debugger, ClassList& classes)
    : m_jobs(jobs), m_debugger(debugger), m_classes(classes)
{
    connect(&document, &Document::replaced, this, [this] {
        m_chosen.reset();
        m_options.swapsAxes = false;
    });
    // The classes change with every snapshot, and when they get names.
    connect(&classes, &ClassList::changed, this, &Overlay::refresh);
}

void Overlay::refresh()
{
    m_jobs.drop(this);
    const auto snapshot = m_debugger.snapshot();
    const auto picture = snapshot && snapshot->setup.inputs ? toQt(pictureOf(*snapshot->setup.inputs)) : QImage();
    auto readings = picture.isNull() ? std::vector<Reading>()
                                     : readingsOf(snapshot->setup.analysis->graph(), snapshot->setup.analysis->axes,
                                           snapshot->record, picture.size());
    const auto isMissing = [&](ValueId id) { return !snapshot->tensors[id]; };
    std::erase_if(readings, [&](const Reading& reading) { return isMissing(reading.value); });
    for (auto& reading : readings)
        std::erase_if(reading.companions, isMissing);
    if (readings.empty()) {
        m_readings.clear();
        m_scene.reset();
        Q_EMIT changed();
        return;
    }
    m_jobs.post(
        {Jobs::Lane::Views, this, "Reading the outputs"},
        [snapshot, readings, size = picture.size(), options = m_options, chosen = m_chosen](
            Ticket&) { return bestDetections(*snapshot, readings, size, options, chosen); },
        [this, snapshot, readings, picture](const std::pair<int, Detections>& best) {
            m_readings = readings;
            m_names.clear();
            for (const auto& reading : readings)
                m_names.push_back(toQt(snapshot->setup.analysis->graph().value(reading.value).name));
            m_current = best.first;
            m_scene = std::make_shared<DetectionScene>(DetectionScene{picture, best.second, m_classes.labels()});
            Q_EMIT changed();
        });
}

QList<Choice> Overlay::readings() const
{
    constexpr std::array titles{"Boxes", "Boxes", "Key points", "Peaks", "Mask"};
    QList<Choice> list;
    for (const auto& reading : m_readings)
        list.push_back({titles[static_cast<std::size_t>(reading.kind)], m_names[list.size()]});
    return list;
}

void Overlay::setCurrent(int index)
{
    if (index < 0 || index >= std::ssize(m_readings))
        return;
    m_chosen = m_readings[index].value;
    refresh();
}

void Overlay::setThreshold(double threshold)
{
    m_options.threshold = threshold;
    refresh();
}

void Overlay::setSwapped(bool swapped)
{
    m_options.swapsAxes = swapped;
    setCurrent(m_current);
}

bool Overlay::canSwap() const
{
    return isAvailable()
        && (m_readings[m_current].kind == Reading::Kind::Boxes
            || m_readings[m_current].kind == Reading::Kind::KeyPoints);
}

bool Overlay::hasClasses() const
{
    return m_scene && !m_scene->findings.boxes.empty() && m_scene->findings.boxes.front().classIndex >= 0;
}

QString Overlay::summary() const
{
    return m_scene ? toQt(m_scene->findings.summary()) : QString();
}

double Overlay::aspect() const
{
    return m_scene ? static_cast<double>(m_scene->picture.width()) / m_scene->picture.height() : 1;
}

} // namespace tensorscope
