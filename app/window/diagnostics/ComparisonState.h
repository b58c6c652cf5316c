#pragma once

#include "app/media/Plot.h"
#include "app/window/graph/GraphState.h"
#include "core/diagnose/Comparison.h"
#include "gpu/Devices.h"

#include <QDir>

namespace tensorscope {

/// An attribute to set to a text, or else a weight to take from a file; or neither.
struct LayerFix {
    VALUE_TYPE(LayerFix, layerFix);
    VALUE_FIELD(QString, attribute);
    VALUE_FIELD(QString, text);
    VALUE_FIELD(QString, weight);
    VALUE_FIELD(QString, file);
};

struct CostRow {
    VALUE_TYPE(CostRow, costRow);
    VALUE_FIELD(int, entry);
    VALUE_FIELD(QString, name);
    VALUE_FIELD(QString, figure);
    VALUE_FIELD(double, portion);
};

/// The open model on its inputs, beside another backend, precision, model or input, or arrays from elsewhere. A change
/// of input or device ends it, and one to the model repeats it.
class ComparisonState : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QString against READ against NOTIFY changed)
    Q_PROPERTY(QString verdict READ verdict NOTIFY changed)
    /// "same", "differs" or "undecided".
    Q_PROPERTY(QString outcome READ outcome NOTIFY changed)
    Q_PROPERTY(QString runtime READ runtime NOTIFY modelChanged)
    Q_PROPERTY(bool comparesGradients MEMBER m_comparesGradients NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::CostRow> costs READ costs NOTIFY changed)
    Q_PROPERTY(bool hasCulprit READ hasCulprit NOTIFY changed)
    Q_PROPERTY(QVariant errorByDepth READ errorByDepth NOTIFY changed)
    Q_PROPERTY(QVariantList pictures MEMBER m_pictures NOTIFY picturesChanged)
    Q_PROPERTY(QString figures MEMBER m_figures NOTIFY picturesChanged)
    Q_PROPERTY(tensorscope::LayerFix fix READ fix NOTIFY picturesChanged)

public:
    ComparisonState(const Collaborators& collaborators, GraphState& graph);

    Q_INVOKABLE void withDevice(const QString& id) { start(id); }
    /// "f32" or "f16", on the same device.
    Q_INVOKABLE void withPrecision(const QString& name) { start(name); }
    /// A model, a .npz of tensors, or a picture or an array as another input.
    Q_INVOKABLE void withFile(const QString& file);
    Q_INVOKABLE void withRuntime() { start(runtime() == "LiteRT" ? "litert" : "onnxruntime"); }
    Q_INVOKABLE void setComparesGradients(bool compares);
    Q_INVOKABLE void showCulprit();
    Q_INVOKABLE void end();

    QString against() const { return m_against.isEmpty() ? QString() : QDir(m_against).dirName(); }
    QString verdict() const;
    bool hasCulprit() const { return m_comparison && m_comparison->firstDifference() != noLayer; }
    QString outcome() const;
    /// The name of the runtime that could run the model's own file; empty if there is none.
    QString runtime() const;
    /// What quantising each layer costs, and the tensors that saturate.
    QList<CostRow> costs() const;
    /// For PlotItem.
    QVariant errorByDepth() const;
    /// The selected layer's.
    LayerFix fix() const;
    /// Compares again once the edited model has its inputs.
    void repeatAfterEdit();

Q_SIGNALS:
    void changed();
    void picturesChanged();
    void modelChanged();

private:
    void start(const QString& against, bool isRepeat = false);
    /// Of the selection's worst channel: its values, the reference's, and the difference.
    void drawSelection();

    GraphState& m_graph;
    QObject m_drawer; ///< owns the pictures' jobs
    std::shared_ptr<const Comparison> m_comparison;
    QString m_against; ///< as for Session::compare()
    bool m_comparesGradients = false;
    QString m_toRepeat;
    QString m_awaitsInputs; ///< a dump that is giving them
    std::weak_ptr<const ModelFile> m_opened; ///< the last whose opening could ask for a comparison
    /// The model that was left for the playground or a body, and the comparison that goes on when it is back.
    std::weak_ptr<const ModelFile> m_left;
    QString m_resumed;
    QVariantList m_pictures;
    QString m_figures;
};

} // namespace tensorscope
