#pragma once

#include "app/desktop/Strings.h"
#include "app/window/inspector/TensorProbe.h"
#include "app/window/state/Collaborators.h"

namespace tensorscope {

struct DetailGroup {
    VALUE_TYPE(DetailGroup, detailGroup);
    VALUE_FIELD(QString, title);
    VALUE_FIELD(QList<tensorscope::NamedValue>, rows);
};

/// What is known of the selection: its tensors, of which one is probed, and its details.
class Inspector : public QObject, private Collaborators {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("The workbench has the inspector")
    Q_PROPERTY(QString title READ title NOTIFY changed)
    Q_PROPERTY(QString subtitle READ subtitle NOTIFY changed)
    Q_PROPERTY(int tab READ tab WRITE setTab NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::Choice> tensors READ tensors NOTIFY changed)
    Q_PROPERTY(bool attends READ attends NOTIFY changed)
    Q_PROPERTY(int current READ current WRITE setCurrent NOTIFY changed)
    Q_PROPERTY(QString tensorName READ tensorName NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::DetailGroup> details READ details NOTIFY changed)
    Q_PROPERTY(tensorscope::TensorProbe* probe READ probe CONSTANT)
    Q_PROPERTY(tensorscope::TensorProbe* gradient READ gradient CONSTANT)
    Q_PROPERTY(QString gradientNote READ gradientNote NOTIFY changed)

public:
    enum Tab : std::uint8_t { Outputs, Inputs, Weights, Details, Step, Explain, Attention };
    Q_ENUM(Tab)

    explicit Inspector(const Collaborators& collaborators);

    QString title() const;
    QString subtitle() const;
    int tab() const { return m_tab; }
    void setTab(int tab);
    /// The tab's tensors.
    QList<Choice> tensors() const;
    int current() const { return m_current; }
    void setCurrent(int current);
    /// The probed tensor, or noValue.
    ValueId value() const { return m_current < std::ssize(m_values) ? m_values[m_current] : noValue; }
    QString tensorName() const { return value() == noValue ? QString() : toQt(m_document.graph().value(value()).name); }
    /// Of the selection, or else of the model.
    QList<DetailGroup> details() const;
    TensorProbe* probe() { return &m_probe; }
    /// Of the probed tensor's gradient so far.
    TensorProbe* gradient() { return &m_gradient; }
    /// Says whether that is complete, or why there is none.
    QString gradientNote() const;
    /// Opens the tab that has one of the selection's tensors, at a cell.
    void reveal(ValueId value, std::int64_t cell);
    /// The same for any tensor, after selecting a layer that has it. With a cell of -1, it picks none.
    void goTo(ValueId value, std::int64_t cell, bool bringsIntoView);
    /// Whether the selection has attention maps, which then have a tab.
    bool attends() const { return !m_attending.empty(); }

Q_SIGNALS:
    void changed();

private:
    void refresh();
    void aim();
    void aimAtAttention();
    void findAttention();

    TensorProbe m_probe;
    TensorProbe m_gradient;
    Tab m_tab = Outputs;
    std::vector<ValueId> m_values;
    std::vector<ValueId> m_attending; ///< the first result of each layer that attends
    int m_current = 0;
    bool m_wentBackward = false;
};

} // namespace tensorscope
