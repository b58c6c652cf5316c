#include "app/page/Stops.h"

namespace tensorscope {

Expansion usualExpansion(const Analysis& analysis)
{
    constexpr std::size_t usualBoxes = 128;
    return expandUpTo(
        *analysis.outline, analysis.presentation.isNetwork ? usualBoxes : analysis.presentation.openingBoxes());
}

std::string walkPasses(Session& session, const WalkRequest& request, const std::function<void(const Stop&)>& visit)
{
    session.analysis();
    const auto analysis = session.setup().analysis;
    const auto& outline = *analysis->outline;
    const auto expansion = request.expansion.empty() ? usualExpansion(*analysis) : request.expansion;
    const auto layout = std::make_shared<const IndexedLayout>(*analysis, expansion, false, true);
    const auto boxes = layout->layout.boxes.size();
    if (boxes > mostWalkedBoxes)
        fail("a walk takes at most {} boxes, and this graph shows {}; collapse some groups, or cut out a part",
            mostWalkedBoxes, boxes);

    double stops = 0;
    const auto stop = [&] {
        if (request.progress.cancelled())
            fail("the export was cancelled");
        request.progress.report(std::min(1.0, ++stops / (2.0 * static_cast<double>(boxes))));
        const auto snapshot = std::make_shared<const Snapshot>(session.snapshot());
        const auto* backprop = snapshot->backprop.get();
        const auto last = backprop != nullptr ? backprop->last() : snapshot->last;
        const auto next = backprop != nullptr ? backprop->next() : snapshot->next;
        Stop here{.scene = {.analysis = analysis,
                      .layout = layout,
                      .facts = partOf(snapshot, &Snapshot::facts),
                      .run = partOf(snapshot, &Snapshot::record),
                      .backprop = snapshot->backprop,
                      .thumbnails = partOf(snapshot, &Snapshot::thumbnails),
                      .written = partOf(snapshot, &Snapshot::written)},
            .endsPass = next == noLayer};
        here.scene.colourBy(backprop != nullptr ? Metric::Gradient : Metric::Time);
        if (last != noLayer && outline.entryOf(last) != noEntry) {
            here.box = layout->layout.firstInBox[visibleEntry(outline, expansion, outline.entryOf(last))];
            if (auto card = backprop != nullptr ? cardOf(session, last, -1, -1) : forwardCardOf(session, last, -1))
                here.card = pictureOf(session, std::move(*card), request.analyser);
        }
        visit(here);
        return here.endsPass;
    };
    const auto stepToEnd = [&] {
        for (bool isAtEnd = false; !isAtEnd; isAtEnd = stop())
            session.step(expansion, request.progress);
    };

    // A first run's times are those of fresh memory.
    session.runAgainUpTo(noLayer, request.progress);
    stepToEnd();
    if (!request.goesBackward || (!analysis->presentation.isNetwork && analysis->loss == noValue))
        return {};
    try {
        session.startBackward(request.target, request.progress);
    } catch (const Error& error) {
        if (request.target && !request.target->isDefault())
            throw;
        return error.what();
    }
    if (!stop())
        stepToEnd();
    return {};
}

} // namespace tensorscope
