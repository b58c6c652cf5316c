#pragma once

#include "app/media/Palette.h"
#include "app/page/Stops.h"
#include "app/script/Lesson.h"

namespace tensorscope {

/// A script, formulas or a lesson, with what its run gave.
struct PageScript {
    Lesson lesson; ///< a plain script's has only its code
    QString folder; ///< of the lesson's pictures
    std::vector<PosedQuestion> questions;
    Report report;
    std::vector<std::vector<int>> lines; ///< by value of the trace, those that made it
};

struct PageRequest {
    std::string title;
    WalkRequest walk;
    std::optional<PageScript> script;
    bool isDark = false;
    EntryId opensAt = noEntry; ///< by default where the first NaN is, or else where a walk begins
    bool opensBackward = false;
};

/// One HTML file that shows a walk through both passes, and asks nothing of the network. It holds drawings and no
/// engine. Without a session it has only the script. Needs a QGuiApplication, for fonts.
std::string pageOf(Session* session, const PageRequest& request);

} // namespace tensorscope
