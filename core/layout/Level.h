#pragma once

#include "core/layout/Layout.h"

namespace tensorscope::layout {

/// The contents of one group, laid out on their own. Expanded groups inside it are members with a known size.
struct Level {
    /// Where a value crosses the top or the bottom of a frame.
    struct Port {
        ValueId value = noValue;
        double x = 0;
    };
    struct Member {
        EntryId entry = noEntry;
        Rect rect;
        const Level* inner = nullptr;
    };
    /// A member that reads a value, or the way out of the level.
    struct Target {
        int member = outside;
        LayerId lastConsumer = noLayer;
    };
    /// One value's connections in the level.
    struct Net {
        ValueId value = noValue;
        int source = outside;
        std::vector<Target> targets;
        bool isResidual = false; ///< if so, its way to its last target is kept straight
    };
    static constexpr int outside = -1;

    /// Members are in an order in which they can run.
    std::vector<Member> members;
    std::vector<Net> nets;
    bool framed = true;

    // What arrange() adds, besides the members' positions.
    double width = 0;
    double height = 0;
    std::vector<Port> entries;
    std::vector<Port> exits;
    std::vector<Link> links;
};

/// Places a level's members and routes its nets.
void arrange(Level& level);

} // namespace tensorscope::layout
