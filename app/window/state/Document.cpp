#include "app/window/state/Document.h"

#include "app/session/Devices.h"
#include "app/session/Figures.h"
#include "app/session/Strings.h"
#include "app/window/state/QmlPicture.h"
#include "core/trace/TraceOperators.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <fmt/format.h>

namespace tensorscope {
namespace {

QString inSamples(const QJsonValue& name)
{
    return ":/samples/" + name.toString();
}

QJsonArray sampleList()
{
    QFile file(":/samples/samples.json");
    return file.open(QIODevice::ReadOnly) ? QJsonDocument::fromJson(file.readAll()).array() : QJsonArray();
}

} // namespace

Document::Document(Jobs& jobs) : m_jobs(jobs), m_registry(operatorsForTraces()), m_scratch(Devices(1).cpu())
{
    connect(&jobs, &Jobs::cancelled, this, [this] { m_jobs.drop(this); });
}

void Document::open(const Opening& opening)
{
    Q_EMIT requested();
    m_jobs.replace(
        {Jobs::Lane::Files, this, "Opening " + QFileInfo(opening.file).fileName()},
        [file = opening.file, registry = m_registry, host = m_scratch](Ticket&) {
            const auto model = openModel(file);
            return std::make_shared<const Study>(studyOf(model, registry, host, completeShapes(model->graph, {})));
        },
        [this, opening](const auto& study) {
            m_opened = opening;
            adopt(opening, study);
        });
}

void Document::openSample(int index)
{
    const auto sample = sampleList().at(index).toObject();
    Opening opening{.file = inSamples(sample["file"]), .run = true};
    for (const auto picture : sample["pictures"].toArray())
        opening.examples.push_back(inSamples(picture));
    if (!opening.examples.isEmpty())
        opening.inputs.push_back(opening.examples.front().toStdString());
    open(opening);
}

void Document::close()
{
    m_jobs.drop(this);
    adopt({}, nullptr);
}

void Document::adopt(const Opening& opening, std::shared_ptr<const Study> study)
{
    Q_EMIT closing();
    m_opening = opening;
    m_study = std::move(study);
    Q_EMIT replaced();
    Q_EMIT studyChanged();
}

void Document::restudy(std::shared_ptr<const Study> study)
{
    if (std::exchange(m_study, std::move(study)) != m_study)
        Q_EMIT studyChanged();
}

QString Document::name() const
{
    return m_study ? toQt(m_study->model->name) : QString();
}

QString Document::summary() const
{
    if (!m_study)
        return {};
    return toQt(fmt::format("{} · {} parameters · {}", plural((*m_study->outline)[Outline::root].layerCount, "layer"),
        countText(static_cast<double>(m_study->survey.parameters)), flopsText(m_study->survey.flops)));
}

QString Document::warning() const
{
    if (!m_study)
        return {};
    if (const auto& failures = m_study->survey.record.failures; m_study->survey.unsupported.empty())
        return failures.empty() ? QString() : toQt("A run would stop at " + failures.front().message);
    return toQt(fmt::format("Tensorscope cannot compute {}. Every layer that does not depend on {} still runs.",
        fmt::join(m_study->survey.unsupported, ", "), m_study->survey.unsupported.size() == 1 ? "it" : "them"));
}

QVariantList Document::samples()
{
    QVariantList list;
    for (const auto entry : sampleList()) {
        const auto sample = entry.toObject();
        list.push_back(
            QVariantMap{{"title", sample["title"].toString()}, {"description", sample["description"].toString()},
                {"picture", QmlPicture::of(QImage(inSamples(sample["pictures"][0])))}});
    }
    return list;
}

} // namespace tensorscope
