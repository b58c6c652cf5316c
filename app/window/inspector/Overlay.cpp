#include "app/window/inspector/Overlay.h"

#include "app/desktop/PictureFile.h"

namespace tensorscope {
namespace {

/// The findings of the chosen decoding, or of the most credible. Of equals, the first wins.
std::pair<int, Detections> bestDetections(const Snapshot& snapshot, const std::vector<OutputDecoding>& decodings,
    QSize picture, const DetectionOptions& options, std::optional<ValueId> chosen)
{
    const bool isChosen = chosen && std::ranges::count(decodings, *chosen, &OutputDecoding::value) > 0;
    std::map<ValueId, Data> arrays;
    std::pair<int, Detections> best{-1, {}};
    for (int index = 0; index < std::ssize(decodings); ++index) {
        const auto& decoding = decodings[index];
        if (isChosen && decoding.value != *chosen)
            continue;
        auto needed = decoding.companions;
        needed.push_back(decoding.value);
        for (const auto id : needed) {
            if (!arrays.contains(id))
                arrays[id] = snapshot.tensors[id].toData();
        }
        auto found = detectionsOf(*snapshot.setup.analysis->model, decoding, arrays, picture, options);
        if (best.first < 0 || found.credibility > best.second.credibility)
            best = {index, std::move(found)};
    }
    return best;
}

} // namespace

Overlay::Overlay(const Collaborators& collaborators, ClassList& classes)
    : Collaborators(collaborators), m_classes(classes)
{
    connect(&m_document, &Document::replaced, this, [this] {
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
    auto decodings = picture.isNull() ? std::vector<OutputDecoding>()
                                      : decodingsOf(snapshot->setup.analysis->graph(), snapshot->setup.analysis->axes,
                                            snapshot->record, picture.size());
    const auto isMissing = [&](ValueId id) { return !snapshot->tensors[id]; };
    std::erase_if(decodings, [&](const OutputDecoding& decoding) { return isMissing(decoding.value); });
    for (auto& decoding : decodings)
        std::erase_if(decoding.companions, isMissing);
    if (decodings.empty()) {
        m_decodings.clear();
        m_scene.reset();
        Q_EMIT changed();
        return;
    }
    m_jobs.post(
        {Jobs::Lane::Views, this, "Reading the outputs"},
        [snapshot, decodings, size = picture.size(), options = m_options, chosen = m_chosen](
            Ticket&) { return bestDetections(*snapshot, decodings, size, options, chosen); },
        [this, snapshot, decodings, picture](const std::pair<int, Detections>& best) {
            m_decodings = decodings;
            m_names.clear();
            for (const auto& decoding : decodings)
                m_names.push_back(toQt(snapshot->setup.analysis->graph().value(decoding.value).name));
            m_current = best.first;
            m_scene = std::make_shared<DetectionScene>(DetectionScene{picture, best.second, m_classes.labels()});
            Q_EMIT changed();
        });
}

QList<Choice> Overlay::decodings() const
{
    constexpr std::array titles{"Boxes", "Boxes", "Key points", "Peaks", "Mask", "Boxes"};
    QList<Choice> list;
    for (const auto& decoding : m_decodings)
        list.push_back({titles[static_cast<std::size_t>(decoding.kind)], m_names[list.size()]});
    return list;
}

void Overlay::setCurrent(int index)
{
    if (index < 0 || index >= std::ssize(m_decodings))
        return;
    m_chosen = m_decodings[index].value;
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
        && (m_decodings[m_current].kind == OutputDecoding::Kind::Boxes
            || m_decodings[m_current].kind == OutputDecoding::Kind::KeyPoints);
}

bool Overlay::hasClasses() const
{
    return m_scene && !m_scene->findings.boxes.empty() && m_scene->findings.boxes.front().classIndex >= 0;
}

double Overlay::aspect() const
{
    return m_scene ? static_cast<double>(m_scene->picture.width()) / m_scene->picture.height() : 1;
}

} // namespace tensorscope
