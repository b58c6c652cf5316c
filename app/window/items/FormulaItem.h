#pragma once

#include "app/window/items/Drawing.h"

namespace tensorscope {

/// A formula in the notation of core/autodiff/Formula.h. It shrinks if it is wider than the item.
class FormulaItem : public tensorscope::Drawing {
    Q_OBJECT
    QML_ELEMENT
    /// What the formula defines, which is set before an equals sign; may be empty.
    Q_PROPERTY(QString subject MEMBER m_subject NOTIFY changed)
    Q_PROPERTY(QColor subjectColour MEMBER m_subjectColour NOTIFY changed)
    Q_PROPERTY(QString notation MEMBER m_notation NOTIFY changed)
    Q_PROPERTY(int pixelSize MEMBER m_pixelSize NOTIFY changed)
    Q_PROPERTY(QString text READ text NOTIFY changed)

public:
    FormulaItem();

    /// As plain text.
    QString text() const;
    void paint(QPainter* painter) override;

Q_SIGNALS:
    void changed();

private:
    double baselineOf(double ascent) const;
    QString rightSide() const { return m_subject.isEmpty() ? m_notation : " = " + m_notation; }

    QString m_subject;
    QColor m_subjectColour;
    QString m_notation;
    int m_pixelSize = 17;
};

} // namespace tensorscope
