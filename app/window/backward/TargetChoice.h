#pragma once

#include "app/window/inspector/ClassList.h"
#include "app/window/inspector/Inspector.h"

namespace tensorscope {

/// What the backward pass differentiates. Each choice starts the pass, or repeats it up to where it was.
class TargetChoice : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QString text READ text NOTIFY changed)
    Q_PROPERTY(int chosenClass READ chosenClass NOTIFY changed)

public:
    TargetChoice(const Collaborators& collaborators, ClassList& classes, Inspector& inspector);

    /// A class's score.
    Q_INVOKABLE void chooseClass(int index);
    /// The cross-entropy for a class, by its name or number.
    Q_INVOKABLE void chooseLabel(const QString& label);
    /// As objectiveOfCells() reads them.
    Q_INVOKABLE void chooseCells(const QString& text);
    /// The inspector's picked cell or, without one, the mean of its plane or of its tensor.
    Q_INVOKABLE void chooseInspected();
    /// For the inspector's tensor if the file fits it, else for the output that it fits.
    Q_INVOKABLE void chooseTargetFile(const QString& file);
    Q_INVOKABLE void chooseSeedFile(const QString& file);

    /// "L = logits[0, 9] (Ankle boot) = 12.3".
    QString text() const;
    /// -1 unless the objective is about one class.
    int chosenClass() const;

Q_SIGNALS:
    void changed();

private:
    ClassList& m_classes;
    Inspector& m_inspector;
};

} // namespace tensorscope
