#include "app/window/playground/ScalarStep.h"

#include "app/media/ChainRule.h"

namespace tensorscope {

ScalarStep::ScalarStep(const Collaborators& collaborators, CardState& card) : Collaborators(collaborators), m_card(card)
{
    connect(&card, &CardState::asked, this, &ScalarStep::refresh);
}

void ScalarStep::refresh()
{
    const auto show = [this](const QList<ChainRuleTerm>& terms) {
        if (!std::exchange(m_terms, terms).isEmpty() || !terms.isEmpty())
            Q_EMIT changed();
    };
    m_jobs.drop(this);
    if (m_card.layer() == noLayer || m_card.isForward() || !m_document.analysis()->presentation.showsValues) {
        show({});
        return;
    }
    m_jobs.post(
        {Jobs::Lane::Engine, this, "Reading the step", [show](const QString&) { show({}); }},
        [session = m_debugger.session(), snapshot = m_debugger.snapshot(), layer = m_card.layer(),
            analyser = m_document.analyser()](Ticket&) {
            QList<ChainRuleTerm> terms;
            for (const auto& [name, plot, product, result, check, agrees, differs] :
                chainRuleOf(*session, *snapshot, layer, analyser))
                terms.push_back(
                    {toQt(name), QVariant::fromValue(plot), toQt(product), toQt(result), toQt(check), agrees, differs});
            return terms;
        },
        show);
}

} // namespace tensorscope
