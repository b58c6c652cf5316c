#include "app/window/language/HeadFocus.h"

#include "core/graph/Decoder.h"
#include "core/tensor/Views.h"

namespace tensorscope {

HeadFocus::HeadFocus(const Collaborators& collaborators, Inspector& inspector, ChangeList& changes)
    : Collaborators(collaborators), m_inspector(inspector), m_changes(changes)
{
    connect(inspector.probe(), &TensorProbe::changed, this, &HeadFocus::refresh);
}

void HeadFocus::refresh()
{
    constexpr std::size_t shownKeys = 4;
    const auto& probe = *m_inspector.probe();
    const auto view = probe.view();
    if (probe.isReading())
        return;
    if (m_inspector.tab() != Inspector::Attention || !view || probe.plane() < 0 || view->planes().axes().series != 1
        || view->labelsAlong(3) == nullptr || view->labelsAlong(2) == nullptr) {
        m_jobs.drop(this);
        m_row = {};
        m_title.clear();
        Q_EMIT changed();
        return;
    }
    const auto count = view->tensor().size(3);
    const auto queries = view->tensor().size(2);
    const auto query = probe.cell() >= 0 ? probe.cell() / count % queries : queries - 1;
    const auto first = (probe.plane() * queries + query) * count;
    if (const auto before = std::exchange(m_row, {view, first}); before.first.lock() == view && before.second == first)
        return;
    m_jobs.replace(
        {probe.lane(), this, "Reading the head"},
        [view, head = probe.plane(), query, count](Ticket&) {
            const auto row = slice(view->tensor(), {0, head, query, 0}, {1, 1, 1, count}, Shape(4, 1)).toData();
            QList<ShareRow> keys;
            for (const auto& [key, share] : topClasses(row.reshaped({count}), shownKeys, Activation::Sigmoid)) {
                if (share > 0)
                    keys.push_back({static_cast<int>(key), toQt(view->labelsAlong(3)->at(key)), share,
                        QString::number(share, 'f', share < 0.095 ? 3 : 2)});
            }
            return keys;
        },
        [this, title = fmt::format("Where “{}” looks, in head {}", view->labelsAlong(2)->at(query), probe.plane())](
            const QList<ShareRow>& keys) {
            m_title = toQt(title);
            m_keys = keys;
            Q_EMIT changed();
        });
}

int HeadFocus::block() const
{
    const auto decoder =
        m_document.isOpen() && m_inspector.value() != noValue ? m_document.analysis()->model->decoder : nullptr;
    if (!decoder)
        return -1;
    const auto& layer = m_document.graph().layer(m_document.graph().value(m_inspector.value()).producer);
    const auto found = std::ranges::find(decoder->blocks, layer.name, &Decoder::Block::attention);
    return found == decoder->blocks.end() ? -1 : static_cast<int>(found - decoder->blocks.begin());
}

bool HeadFocus::isSilenced() const
{
    return canSilence() && tensorscope::isSilenced(*m_document.analysis(), block(), m_inspector.probe()->plane());
}

void HeadFocus::silence()
{
    if (canSilence() && !isSilenced() && m_changes.isAvailable())
        m_changes.add(silencingOf(*m_document.analysis(), block(), m_inspector.probe()->plane()));
}

void HeadFocus::pick(int key)
{
    m_inspector.probe()->pick(m_row.second + key);
}

} // namespace tensorscope
