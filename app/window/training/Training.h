#pragma once

#include "app/media/Plot.h"
#include "app/window/inspector/ClassList.h"
#include "app/window/training/ParameterTable.h"
#include "app/window/training/TrainingSettings.h"

namespace tensorscope {

/// Starts, pauses and steps the training of the open model. Whenever it rests, the window shows the trained weights.
class Training : public QObject, private Collaborators {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("The workbench has the training")
    Q_PROPERTY(tensorscope::TrainingSettings* settings READ settings CONSTANT)
    Q_PROPERTY(tensorscope::ParameterTable* parameters READ parameters CONSTANT)
    Q_PROPERTY(bool possible READ isPossible NOTIFY changed)
    Q_PROPERTY(bool running READ isRunning NOTIFY changed)
    Q_PROPERTY(bool resting READ isResting NOTIFY changed)
    Q_PROPERTY(bool walking READ isWalking NOTIFY changed)
    Q_PROPERTY(int steps READ steps NOTIFY changed)
    Q_PROPERTY(QString status READ status NOTIFY changed)
    Q_PROPERTY(QString note READ note NOTIFY changed)
    /// Each a std::shared_ptr<const Plot>: the loss, and the accuracy if there is one.
    Q_PROPERTY(QVariantList plots READ plots NOTIFY changed)

public:
    Training(const Collaborators& collaborators, Revisions& revisions, ClassList& classes);

    /// Trains for as long as the settings say.
    Q_INVOKABLE void start() { begin(m_settings.stepsToTake(), true); }
    /// Ends after the step that is under way.
    Q_INVOKABLE void pause();
    Q_INVOKABLE void stepOnce() { begin(1, false); }
    /// Shows the model as the next step will run it, on that step's batch, and starts the backward pass of its loss.
    Q_INVOKABLE void walk();
    Q_INVOKABLE void endWalk() { m_revisions.endVisit(); }

    TrainingSettings* settings() { return &m_settings; }
    ParameterTable* parameters() { return &m_parameters; }
    /// Whether there are a model and examples.
    bool isPossible() const { return m_revisions.hasGraph() && m_settings.examples(); }
    /// Whether a start is still going on.
    bool isRunning() const { return m_isLong && m_left > 0; }
    /// Whether nothing is under way, so that the window has the latest weights.
    bool isResting() const { return m_resting; }
    bool isWalking() const { return m_revisions.isVisiting(); }
    int steps() const { return static_cast<int>(m_steps); }
    /// "Step 120 · epoch 0.5".
    QString status() const;
    /// Which class each subfolder is, and what is unusual about this model's training; may be empty.
    QString note() const;
    QVariantList plots() const { return m_plots; }

Q_SIGNALS:
    void changed();

private:
    void restart(bool isOtherModel);
    void mapClasses();
    TrainingSession::Request request() const;
    Jobs::Job job(const QString& title);
    void begin(std::int64_t steps, bool isLong);
    void advance();
    void record(const TrainingSession::Progress& progress);
    void finish();
    void plot(const char* curve, const Score& score);
    void publish();

    Revisions& m_revisions;
    ClassList& m_classes;
    TrainingSettings m_settings;
    ParameterTable m_parameters;
    std::shared_ptr<TrainingSession> m_session; ///< belongs to the engine's lane
    bool m_resting = true;
    bool m_isLong = false;
    std::int64_t m_left = 0;
    std::int64_t m_steps = 0;
    std::int64_t m_stepsShown = 0; ///< that the window's model has
    double m_epochs = 0;
    std::optional<std::int64_t> m_fixedBatch;
    QString m_mapping;
    Plot m_loss;
    Plot m_accuracy;
    QVariantList m_plots;
};

} // namespace tensorscope
