#pragma once

#include "app/script/Request.h"

#include <QAbstractListModel>
#include <QQmlEngine>

#include <map>

namespace tensorscope {

/// The sliders and grids of the latest run. A value that has been moved stays for as long as the program gives that
/// name the same initial value.
class ControlList : public QAbstractListModel {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(int count READ rowCount NOTIFY changed)
    Q_PROPERTY(bool canLearn READ canLearn NOTIFY changed)
    Q_PROPERTY(bool moved READ isMoved NOTIFY changed)

public:
    enum Role : std::uint16_t {
        Name = Qt::UserRole,
        Values,
        Columns,
        IsGrid,
        Minimum,
        Maximum,
        Step,
        IsTensor,
        Learns
    };

    int rowCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_shown.size());
    }
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    Q_INVOKABLE void setValue(int row, int cell, double value);
    /// Whether a gradient step moves it.
    Q_INVOKABLE void setLearns(int row, bool learns);
    /// Puts every value back to the program's.
    Q_INVOKABLE void reset();

    void show(std::vector<Control> controls);
    /// Goes to another text's controls, and keeps what was set in this one's.
    void switchTo(const QString& key);
    const std::vector<Control>& settings() const { return m_settings; }
    QStringList learners() const;
    bool canLearn() const { return !learners().isEmpty(); }
    bool isMoved() const;
    /// Moves each named control against its gradient.
    void descend(const std::map<QString, std::vector<double>>& gradients, double rate);

Q_SIGNALS:
    void changed();
    /// A value has been moved, so the program must run again.
    void movedOne();

private:
    bool learns(const Control& control) const;
    void set(int row, const std::vector<double>& values);

    std::vector<Control> m_shown;
    std::vector<Control> m_settings;
    std::map<QString, bool> m_learning; ///< as chosen, by name
    QString m_key;
    std::map<QString, std::pair<std::vector<Control>, std::map<QString, bool>>> m_others;
};

} // namespace tensorscope
