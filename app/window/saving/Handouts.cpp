#include "app/window/saving/Handouts.h"

#include "app/page/Animation.h"
#include "app/page/Page.h"
#include "core/formats/Files.h"

namespace tensorscope {

WalkRequest Handouts::walkRequest() const
{
    WalkRequest request{m_document.analyser()};
    if (m_document.isOpen()) {
        request.expansion = usualExpansion(*m_document.analysis());
        for (std::size_t entry = 0; entry < request.expansion.size(); ++entry)
            request.expansion[entry] = request.expansion[entry] || m_folding.expansion()[entry];
    }
    return request;
}

void Handouts::save(const QString& file, const std::function<std::string(Session*, const Progress&)>& contents)
{
    const auto announce = [this, file] { Q_EMIT saved(tr("Saved %1.").arg(file)); };
    if (!m_document.isOpen()) {
        m_jobs.post(
            Jobs::saving(this, tr("the page")),
            [=](Ticket& ticket) {
                writeFile(toPath(file), contents(nullptr, ticket.progress()));
                return true;
            },
            [announce](bool) { announce(); });
    } else if (!m_inputs.prepared()) {
        Q_EMIT m_jobs.problem(tr("The model needs its inputs before its passes can be saved."));
    } else {
        m_debugger.borrow(
            [=](Session& session, const Progress& progress) { writeFile(toPath(file), contents(&session, progress)); },
            announce);
    }
}

void Handouts::savePage(const QString& file, bool dark)
{
    PageRequest request{m_document.name().toStdString(), walkRequest(), {}, dark};
    if (const auto& script = *m_playground.document(); script.isActive()) {
        const auto run = m_playground.script()->lastRun();
        if (!run || run->text != script.text() || !run->outcome.error.isEmpty()) {
            Q_EMIT m_jobs.problem(tr("A page shows a finished run. Run this code to its end first."));
            return;
        }
        request.title = script.name().toStdString();
        request.script = {script.lesson(), m_playground.course()->folder(), run->questions, run->outcome.report,
            run->outcome.graph ? run->outcome.graph->lines : std::vector<std::vector<int>>()};
        request.script->lesson.code = run->text;
    } else {
        request.opensAt = m_selection.entry();
        request.opensBackward = m_debugger.goesBackward();
    }
    save(file, [request](Session* session, const Progress& progress) {
        auto cancellable = request;
        cancellable.walk.progress = progress;
        return pageOf(session, cancellable);
    });
}

void Handouts::saveAnimation(const QString& file, bool dark)
{
    if (m_document.isOpen()) {
        save(file, [request = walkRequest(), dark](Session* session, const Progress& progress) {
            auto cancellable = request;
            cancellable.progress = progress;
            return animationOf(*session, cancellable, Palette::of(dark));
        });
    }
}

} // namespace tensorscope
