#pragma once

#include "app/window/backward/CardState.h"

namespace tensorscope {

/// For one input. Figures are empty until the step is taken, and the check until the input's gradient is complete.
struct ChainRuleTerm {
    VALUE_TYPE(ChainRuleTerm, chainRuleTerm);
    VALUE_FIELD(QString, name);
    VALUE_FIELD(QVariant, plot);
    VALUE_FIELD(QString, product);
    VALUE_FIELD(QString, result);
    VALUE_FIELD(QString, check);
    VALUE_FIELD(bool, agrees);
    VALUE_FIELD(bool, differs);
};

/// The chain rule in figures, for a step of a script whose operands are all single numbers.
class ScalarStep : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QList<tensorscope::ChainRuleTerm> terms MEMBER m_terms NOTIFY changed)

public:
    ScalarStep(const Collaborators& collaborators, CardState& card);

Q_SIGNALS:
    void changed();

private:
    void refresh();

    CardState& m_card;
    QList<ChainRuleTerm> m_terms;
};

} // namespace tensorscope
