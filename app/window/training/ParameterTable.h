#pragma once

#include "app/desktop/Strings.h"
#include "app/window/editing/Revisions.h"
#include "app/window/inspector/TensorProbe.h"
#include "app/window/training/TrainingSession.h"

#include <QAbstractListModel>

namespace tensorscope {

/// The model's parameters: which are frozen, and what the last step did to each.
class ParameterTable : public QAbstractListModel, private Collaborators {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("The training has the table")
    /// The list is worked out only once it is wanted.
    Q_PROPERTY(bool wanted READ isWanted WRITE setWanted NOTIFY changed)
    Q_PROPERTY(QString patterns READ patterns WRITE setPatterns NOTIFY changed)
    Q_PROPERTY(QString summary READ summary NOTIFY changed)
    Q_PROPERTY(int current READ current WRITE setCurrent NOTIFY changed)
    Q_PROPERTY(QString currentName READ currentName NOTIFY changed)
    Q_PROPERTY(tensorscope::TensorProbe* change READ change CONSTANT)

public:
    ParameterTable(const Collaborators& collaborators, Revisions& revisions);

    int rowCount(const QModelIndex& parent = {}) const override;
    /// name, learnt (false for a statistic), frozen, cells (its shape and three norms), and portion, a bar's length.
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    bool isWanted() const { return m_wanted; }
    void setWanted(bool wanted);
    /// As for freeze(), with commas between them. Patterns that are refused leave the last ones.
    QString patterns() const;
    void setPatterns(const QString& text);
    const std::vector<std::string>& freezing() const { return m_patterns; }
    Q_INVOKABLE void toggleFrozen(int row);
    /// "12.7 k of 20.1 k learn".
    QString summary() const;

    /// The row whose change is probed; choosing one selects its layer.
    int current() const { return m_current; }
    void setCurrent(int row);
    QString currentName() const { return m_current < rowCount() ? toQt(m_parameters[m_current].name) : QString(); }
    TensorProbe* change() { return &m_probe; }
    void showChanges(std::map<ValueId, ChangeSummary> changes);

Q_SIGNALS:
    void changed();

private:
    void list();
    void refreeze(const std::vector<std::string>& patterns);
    void refresh();

    Revisions& m_revisions;
    bool m_wanted = false;
    std::vector<Parameter> m_parameters;
    std::vector<std::string> m_patterns;
    std::map<ValueId, ChangeSummary> m_changes;
    double m_greatestShare = 0;
    int m_current = 0;
    TensorProbe m_probe;
};

} // namespace tensorscope
