#pragma once

#include "app/window/inspector/Inspector.h"
#include "core/backward/Attribution.h"

namespace tensorscope {

struct TokenScore {
    VALUE_TYPE(TokenScore, tokenScore);
    VALUE_FIELD(QString, token);
    VALUE_FIELD(QString, figure);
    VALUE_FIELD(QColor, colour);
    VALUE_FIELD(QColor, ink);
};

/// The attribution of the backward pass's objective. It is computed while the inspector's Explain tab is open.
class Explanation : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(int method READ method WRITE setMethod NOTIFY changed)
    Q_PROPERTY(bool ready READ isReady NOTIFY changed)
    Q_PROPERTY(QVariant picture READ picture NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::TokenScore> tokens READ tokens NOTIFY changed)
    Q_PROPERTY(tensorscope::ColourLegend legend READ legend NOTIFY changed)
    Q_PROPERTY(QString note MEMBER m_note NOTIFY changed)

public:
    Explanation(const Collaborators& collaborators, Inspector& inspector);

    /// A position in AttributionMethod.
    int method() const { return static_cast<int>(m_method); }
    void setMethod(int method);
    /// Grad-CAM at the inspected tensor.
    Q_INVOKABLE void gradCamHere();
    /// Saves the values as .npy or the picture as PNG, by the extension.
    Q_INVOKABLE void save(const QString& file);

    bool isReady() const { return m_result.has_value(); }
    const std::optional<Attribution>& result() const { return m_result; }
    QVariant picture() const { return QmlPicture::of(m_picture); }
    /// Empty unless the input is tokens.
    QList<TokenScore> tokens() const;
    ColourLegend legend() const;

Q_SIGNALS:
    void changed();

private:
    void refresh();
    void show(const Attribution& result, const QImage& picture);

    Inspector& m_inspector;
    AttributionMethod m_method = AttributionMethod::Saliency;
    ValueId m_value = noValue;
    /// What the result, or the job under way, is for.
    Setup m_setup;
    std::shared_ptr<const Objective> m_objective;
    std::optional<Attribution> m_result;
    QImage m_picture;
    QString m_note;
};

} // namespace tensorscope
