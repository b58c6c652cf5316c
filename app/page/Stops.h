#pragma once

#include "app/media/CardPicture.h"
#include "app/media/GraphScene.h"

namespace tensorscope {

/// What a walk through both passes takes.
struct WalkRequest {
    Analyser analyser;
    /// A collapsed group is one step. By default it is usualExpansion().
    Expansion expansion;
    std::optional<Target> target; ///< by default the session's last
    bool goesBackward = true;
    Progress progress;
};

/// More of a network's groups are open than in the window, as a page cannot open others. A script's are as there.
Expansion usualExpansion(const Analysis& analysis);

/// The most boxes that a walk steps through.
constexpr std::size_t mostWalkedBoxes = 2000;

/// The passes after one step. The backward pass has a stop before its first, without a box or a card.
struct Stop {
    GraphScene scene;
    EntryId box = noEntry;
    std::optional<CardPicture> card;
    bool endsPass = false;
};

/// Steps a session through both passes from their starts, and leaves it at the end. Gives the reason if there is no
/// backward pass although one was wanted, and fails if it is cancelled.
std::string walkPasses(Session& session, const WalkRequest& request, const std::function<void(const Stop&)>& visit);

} // namespace tensorscope
