#include "app/window/state/Prompt.h"

namespace tensorscope {

void Prompt::ask(Wording wording, std::function<void(const QStringList&)> then)
{
    m_wording = std::move(wording);
    m_then = std::move(then);
    Q_EMIT changed();
}

void Prompt::accept(const QStringList& values)
{
    const auto then = m_then;
    decline();
    if (then)
        then(values);
}

void Prompt::decline()
{
    m_then = nullptr;
    Q_EMIT changed();
}

} // namespace tensorscope
