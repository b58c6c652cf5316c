#include "app/window/inspector/PictureSearch.h"

#include "app/desktop/Desktop.h"
#include "app/desktop/PictureFile.h"
#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"

#include <QDir>

namespace tensorscope {

struct PictureSearch::Results {
    QString folder;
    ValueId input = noValue;
    ChannelPeaks peaks;
    std::vector<std::pair<QString, QImage>> pictures;
    int listed = 0;
    int unreadable = 0;
};

PictureSearch::PictureSearch(const Collaborators& collaborators, Inspector& inspector)
    : Collaborators(collaborators), m_inspector(inspector)
{
    connect(&m_document, &Document::closing, this, &PictureSearch::end);
    connect(&m_inputs, &InputList::changed, this, &PictureSearch::changed);
    connect(&inspector, &Inspector::changed, this, &PictureSearch::rank);
    connect(inspector.probe(), &TensorProbe::changed, this, &PictureSearch::rank);
}

ValueId PictureSearch::pictureInput() const
{
    if (!m_inputs.prepared() || !m_document.analysis()->presentation.isNetwork)
        return noValue;
    auto found = noValue;
    for (const auto& [id, input] : *m_inputs.prepared()) {
        if (!input.picture.isNull())
            return id;
        if (found == noValue && input.data.shape().size() > 2 && canBePicture(input.data.shape()))
            found = id;
    }
    return found;
}

void PictureSearch::search(const QString& folder)
{
    if (!isPossible())
        return;
    const auto work = [folder, input = pictureInput(), session = m_debugger.session(), setup = m_debugger.setup()](
                          Ticket& ticket) {
        constexpr int thumbnailSide = 96;
        auto results = std::make_shared<Results>(Results{folder, input});
        auto files = picturesBelow(toPath(folder), desktop(), ticket.progress());
        if (files.empty())
            fail("{}: it holds no pictures", folder.toStdString());
        results->listed = static_cast<int>(files.size());
        files.resize(std::min<std::size_t>(files.size(), mostPictures));
        session->setUp(setup);
        const auto& prepared = setup.inputs;
        InputChoices choices;
        for (const auto& [id, each] : *prepared)
            choices[id].given = {each.data, each.container};
        choices[input] = {.shape = prepared->at(input).data.shape(), .picture = prepared->at(input).choice.picture};
        std::string refusal = "it was cancelled";
        for (std::size_t i = 0; i < files.size() && !ticket.cancelled(); ++i) {
            ticket.report(static_cast<double>(i) / static_cast<double>(files.size()));
            choices[input].file = files[i];
            PreparedInputs inputs;
            try {
                inputs = prepareInputs(session->model(), choices, desktop());
            } catch (const Error& error) {
                refusal = error.what();
                ++results->unreadable;
                continue;
            }
            results->peaks.add(session->program(), setup.analysis->axes, upload(inputs, *setup.backend),
                static_cast<int>(results->pictures.size()));
            const auto seen = toQt(inputs.at(input).picture);
            results->pictures.emplace_back(fromPath(files[i]),
                seen.width() <= thumbnailSide
                    ? seen
                    : seen.scaled(thumbnailSide, thumbnailSide, Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
        }
        if (results->pictures.empty())
            fail("{}: no picture could be run: {}", folder.toStdString(), refusal);
        return results;
    };
    m_jobs.replace({Jobs::Lane::Engine, this, "Running the pictures"}, work, [this](const auto& results) {
        m_results = results;
        rank();
        Q_EMIT changed();
        Q_EMIT found();
    });
}

void PictureSearch::end()
{
    m_jobs.drop(this);
    m_results.reset();
    m_items.clear();
    Q_EMIT ranked();
    Q_EMIT changed();
}

void PictureSearch::use(int index)
{
    if (index >= 0 && index < m_items.size())
        m_inputs.chooseFile(m_results->input, m_items[index].file);
}

QString PictureSearch::source() const
{
    if (!m_results)
        return {};
    const auto count = std::ssize(m_results->pictures);
    return toQt(fmt::format("{}{} in {}{}", count < m_results->listed ? fmt::format("{} of ", count) : "",
        plural(m_results->listed, "picture"), QDir(m_results->folder).dirName().toStdString(),
        m_results->unreadable > 0 ? fmt::format("; {} unreadable", m_results->unreadable) : ""));
}

void PictureSearch::rank()
{
    const auto* probe = m_inspector.probe();
    if (!m_results || probe->isReading())
        return;
    const auto value = m_inspector.value();
    const bool isShown = probe->isReady() && m_inspector.tab() != Inspector::Attention;
    const auto axis = isShown ? m_results->peaks.axisOf(value) : PlaneAxes::none;
    std::int64_t channel = -1;
    if (axis == PlaneAxes::none) {
        m_subject = "Run the model, and select a layer's output.";
    } else if (const auto& planes = probe->view()->planes(); axis == planes.axes().series) {
        channel = probe->plane();
        m_subject = "Click a channel in the inspector.";
    } else {
        channel = probe->cell() < 0 || axis >= std::ssize(probe->view()->tensor().shape())
            ? -1
            : planes.indexOf(probe->cell())[axis];
        m_subject = "Click a cell in the inspector.";
    }
    if (channel >= 0)
        m_subject = QString("Channel %1 of %2").arg(QString::number(channel), m_inspector.title());
    m_items.clear();
    for (const auto& peak : m_results->peaks.of(value, channel)) {
        const auto& [file, picture] = m_results->pictures[peak.input];
        m_items.push_back({QFileInfo(file).fileName(), QmlPicture::of(picture), file, toQt(numberText(peak.value)),
            {peak.x, peak.y}});
    }
    Q_EMIT ranked();
}

} // namespace tensorscope
