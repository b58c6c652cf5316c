#include "app/window/training/TrainingSettings.h"
#include "app/desktop/Desktop.h"
#include "app/desktop/Strings.h"

#include <QDir>

namespace tensorscope {

void TrainingSettings::read(const QString& path, std::shared_ptr<const Examples>& examples, QString& name)
{
    const auto title = QFileInfo(QDir::cleanPath(path)).fileName();
    m_jobs.post(
        {Jobs::Lane::Files, this, "Reading " + title},
        [path](Ticket&) { return std::make_shared<const Examples>(toPath(path), desktop()); },
        [this, &examples, &name, title](const auto& result) {
            examples = result;
            name = title;
            Q_EMIT changed();
        });
}

void TrainingSettings::forgetData()
{
    m_jobs.drop(this);
    m_examples = m_tests = nullptr;
    m_dataName = m_testName = {};
    Q_EMIT changed();
}

TrainingOptions TrainingSettings::options() const
{
    return {.loss = static_cast<Loss>(m_loss),
        .optimiser = {static_cast<OptimiserOptions::Method>(m_method), m_rate, m_momentum},
        .batch = m_batch,
        .shuffle = m_shuffle,
        .mode = static_cast<Mode>(m_mode)};
}

std::int64_t TrainingSettings::stepsToTake() const
{
    const std::int64_t batch = std::max(m_batch, 1);
    return std::max(m_length, 1) * (m_inEpochs && m_examples ? (m_examples->size() + batch - 1) / batch : 1);
}

} // namespace tensorscope
