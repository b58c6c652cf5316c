#pragma once

#include "app/media/Plot.h"
#include "app/window/graph/GraphState.h"
#include "core/diagnose/Comparison.h"
#include "gpu/Devices.h"

namespace tensorscope {

/// The open model on its inputs, beside another backend, precision, model or input, or arrays from elsewhere. A change
/// of input or device ends it, and one to the model repeats it.
class ComparisonState : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QString against MEMBER m_against NOTIFY changed)
    Q_PROPERTY(QString verdict READ verdict NOTIFY changed)
    Q_PROPERTY(bool hasCulprit READ hasCulprit NOTIFY changed)
    Q_PROPERTY(QVariant errorByDepth READ errorByDepth NOTIFY changed)
    Q_PROPERTY(QVariantList pictures MEMBER m_pictures NOTIFY picturesChanged)
    Q_PROPERTY(QString figures MEMBER m_figures NOTIFY picturesChanged)
    Q_PROPERTY(QVariantMap fix READ fix NOTIFY picturesChanged)

public:
    ComparisonState(Jobs& jobs, Document& document, InputList& inputs, DeviceList& devices, Selection& selection,
        GraphState& graph);

    Q_INVOKABLE void withDevice(const QString& id);
    /// "f32" or "f16", on the same device.
    Q_INVOKABLE void withPrecision(const QString& name);
    /// A model, a .npz of tensors, or a picture or an array as another input.
    Q_INVOKABLE void withFile(const QString& file);
    Q_INVOKABLE void showCulprit();
    Q_INVOKABLE void end();

    QString verdict() const;
    bool hasCulprit() const { return m_comparison && m_comparison->culprit() != nullptr; }
    /// For PlotItem.
    QVariant errorByDepth() const;
    /// The selected layer's, as curesOf() gives it and with the `file` of a weight; empty if it has none.
    QVariantMap fix() const;
    /// Compares again once the edited model has its inputs.
    void repeatAfterEdit();
    /// For the next comparison, as Program::setMemoryBudget().
    void setMemoryBudget(std::size_t bytes) { m_memoryBudget = bytes; }

Q_SIGNALS:
    void changed();
    void picturesChanged();

private:
    using Maker = std::function<Reference(const std::shared_ptr<Program>&, const Feeds&, const std::function<bool()>&)>;

    void start(const QString& against, Maker make);
    /// Of the selection's worst channel: its values, the reference's, and the difference.
    void drawSelection();

    Jobs& m_jobs;
    std::size_t m_memoryBudget = Program::unlimited;
    Document& m_document;
    InputList& m_inputs;
    DeviceList& m_devices;
    Selection& m_selection;
    GraphState& m_graph;
    QObject m_drawer; ///< owns the pictures' jobs
    std::shared_ptr<const Comparison> m_comparison;
    std::map<LayerId, QVariantMap> m_fixes;
    QString m_file; ///< where their weights are
    QString m_askedFile; ///< which becomes that if its comparison succeeds
    QString m_against;
    Maker m_make;
    QString m_toRepeat; ///< what m_make compares with
    bool m_isRepeat = false;
    /// The model that was left for the playground or a body, and the comparison that goes on when it is back.
    std::weak_ptr<const ModelFile> m_left;
    std::pair<QString, Maker> m_resumed;
    QVariantList m_pictures;
    QString m_figures;
};

} // namespace tensorscope
