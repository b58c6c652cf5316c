#pragma once

#include "app/window/playground/ScriptDocument.h"

#include <QAbstractListModel>
#include <QQmlEngine>

#include <map>

namespace tensorscope {

/// The sliders and grids of the latest run. Their values are the text's: moving one writes into the document.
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

    explicit ControlList(ScriptDocument& scriptDocument);

    int rowCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_shown.size());
    }
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    Q_INVOKABLE void setValue(int row, int cell, double value);
    /// Whether a gradient step moves it.
    Q_INVOKABLE void setLearns(int row, bool learns);
    /// Puts the text back as it was last typed.
    Q_INVOKABLE void reset();

    /// Takes the controls of a run of this text, which may not be the latest.
    void show(std::vector<Control> controls, const QString& text);
    QStringList learners() const;
    bool canLearn() const { return !learners().isEmpty(); }
    bool isMoved() const;
    /// Moves each named control against its gradient.
    void descend(const std::map<QString, std::vector<double>>& gradients, double rate);

Q_SIGNALS:
    void changed();

private:
    /// What is remembered of one text.
    struct Memory {
        std::map<QString, bool> learning; ///< as chosen, by name
        QString typed; ///< the text before the latest series of moves
        std::optional<QString> written; ///< and after it
    };

    const Memory& memory() const;
    bool learns(const Control& control) const;
    /// Whether the values are fit to be written.
    bool set(int row, const std::vector<double>& values);
    void write(const QStringList& names);

    ScriptDocument& m_scriptDocument;
    std::vector<Control> m_shown;
    std::map<QString, Memory> m_memories; ///< by the document's key
};

} // namespace tensorscope
