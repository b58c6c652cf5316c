#pragma once

#include "app/window/backward/CardState.h"

namespace tensorscope {

/// The chain rule in figures, for a step of a program whose operands are all single numbers.
class ScalarStep : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QVariantList terms MEMBER m_terms NOTIFY changed)

public:
    ScalarStep(Jobs& jobs, Document& document, Debugger& debugger, CardState& card);

Q_SIGNALS:
    void changed();

private:
    void refresh();

    Jobs& m_jobs;
    Document& m_document;
    Debugger& m_debugger;
    CardState& m_card;
    /// For each input that varies: {name, product, result, plot, check, verdict}. Figures are empty until the step is
    /// taken, and the check until the input's gradient is complete. The verdict is "agrees", "differs" or "none".
    QVariantList m_terms;
};

} // namespace tensorscope
