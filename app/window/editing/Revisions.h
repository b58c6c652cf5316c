#pragma once

#include "app/window/state/Collaborators.h"

namespace tensorscope {

/// The model from a file, as edits, loaded weights and training change it. It shows each revision in place of the last,
/// keeping the inputs, the selection and the breakpoints, and saves it.
class Revisions : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool available READ isAvailable NOTIFY changed)
    Q_PROPERTY(bool hasGraph READ hasGraph NOTIFY changed)
    Q_PROPERTY(bool trainable READ isTrainable NOTIFY changed)
    Q_PROPERTY(QString extension READ extension NOTIFY changed)
    Q_PROPERTY(QString stem READ stem NOTIFY changed)
    Q_PROPERTY(QString news MEMBER m_news NOTIFY changed)
    Q_PROPERTY(bool newsFades MEMBER m_newsFades NOTIFY changed)

public:
    explicit Revisions(const Collaborators& collaborators);

    /// From a checkpoint, safetensors, an .npz, a model-candle folder or another model, by name.
    Q_INVOKABLE void loadWeights(const QString& file);
    /// As saveModel(). Whoever chose the file has agreed to replace it.
    Q_INVOKABLE void save(const QString& file);

    /// Whether the window shows that model, and not a body, a trace or nothing.
    bool isAvailable() const { return m_source && m_document.opening().source == m_source; }
    /// Whether it is also more than a set of weights.
    bool hasGraph() const;
    /// Whether that has weights that an optimiser could move: not all integers, and none packed in blocks.
    bool isTrainable() const { return hasGraph() && m_hasTrainableWeights; }
    /// For a name to suggest: ".onnx", and the file's name without that.
    QString extension() const;
    QString stem() const;

    /// Null unless a file is open.
    std::shared_ptr<const Model> model() const { return m_analysis ? m_analysis->model : nullptr; }
    const std::shared_ptr<const Analysis>& analysis() const { return m_analysis; }
    /// The inputs that the person chose, even during a visit.
    InputChoices choices() const { return currentOpening().choices.value_or(InputChoices()); }
    /// Notes that there are new weights, which revise() will bring.
    void touch();
    void revise(std::shared_ptr<const Analysis> analysis);
    /// The same after a change or its undoing. Only what that reaches runs again.
    void edit(std::shared_ptr<const Analysis> analysis);
    /// Shows good news for a while.
    void announce(const QString& news) { setNews(news, true); }
    /// Shows news that has to be read, until it is dismissed.
    void advise(const QString& news) { setNews(news, false); }
    /// Shows a relative of the model, such as itself in train mode, on inputs of its own.
    void visit(std::shared_ptr<const Analysis> analysis, const InputChoices& inputs);
    void endVisit();
    bool isVisiting() const { return m_home.has_value(); }

Q_SIGNALS:
    void changed();
    /// An edit is about to be shown.
    void editing();
    /// The weights no longer follow from the last ones: another file is open, or a set was loaded.
    void restarted(bool isOtherModel);

private:
    void follow();
    void setNews(const QString& news, bool fades);
    Opening currentOpening() const;
    void show(Opening opening, std::shared_ptr<const Analysis> analysis);

    std::shared_ptr<const ModelFile> m_source;
    std::shared_ptr<const Analysis> m_analysis;
    std::optional<Opening> m_home; ///< what a visit returns to
    bool m_isShown = true;
    bool m_hasTrainableWeights = false;
    bool m_newsFades = false;
    int m_touches = 0;
    QString m_news;
    QObject m_saving; ///< owns those jobs, which nothing drops
};

} // namespace tensorscope
