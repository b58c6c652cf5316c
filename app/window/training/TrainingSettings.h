#pragma once

#include "app/window/work/Jobs.h"
#include "core/inputs/Examples.h"
#include "core/train/Trainer.h"

namespace tensorscope {

/// What to train on, and how. A change takes effect from the next step on.
class TrainingSettings : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("The training has its settings")
    Q_PROPERTY(QString dataName MEMBER m_dataName NOTIFY changed)
    Q_PROPERTY(QString testName MEMBER m_testName NOTIFY changed)
    /// Positions in Loss, OptimiserOptions::Method and Mode.
    Q_PROPERTY(int loss MEMBER m_loss NOTIFY changed)
    Q_PROPERTY(int method MEMBER m_method NOTIFY changed)
    Q_PROPERTY(int mode MEMBER m_mode NOTIFY changed)
    Q_PROPERTY(double rate MEMBER m_rate NOTIFY changed)
    Q_PROPERTY(double momentum MEMBER m_momentum NOTIFY changed)
    Q_PROPERTY(int batch MEMBER m_batch NOTIFY changed)
    Q_PROPERTY(bool shuffle MEMBER m_shuffle NOTIFY changed)
    /// How long one start trains for.
    Q_PROPERTY(int length MEMBER m_length NOTIFY changed)
    Q_PROPERTY(bool inEpochs MEMBER m_inEpochs NOTIFY changed)

public:
    explicit TrainingSettings(Jobs& jobs) : m_jobs(jobs) {}

    /// An .npz, or a folder of pictures. One that is refused leaves the last in place.
    Q_INVOKABLE void chooseData(const QString& path) { read(path, m_examples, m_dataName); }
    Q_INVOKABLE void chooseTests(const QString& path) { read(path, m_tests, m_testName); }
    void forgetData();

    /// Null until they are chosen.
    const std::shared_ptr<const Examples>& examples() const { return m_examples; }
    const std::shared_ptr<const Examples>& tests() const { return m_tests; }
    /// Without what is frozen.
    TrainingOptions options() const;
    std::int64_t stepsToTake() const;

Q_SIGNALS:
    void changed();

private:
    void read(const QString& path, std::shared_ptr<const Examples>& examples, QString& name);

    Jobs& m_jobs;
    std::shared_ptr<const Examples> m_examples;
    std::shared_ptr<const Examples> m_tests;
    QString m_dataName;
    QString m_testName;
    int m_loss = 0;
    int m_method = static_cast<int>(OptimiserOptions::Method::Adam);
    int m_mode = 0;
    double m_rate = 0.001;
    double m_momentum = 0.9;
    int m_batch = 32;
    bool m_shuffle = true;
    int m_length = 500;
    bool m_inEpochs = false;
};

} // namespace tensorscope
