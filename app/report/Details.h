#pragma once

#include "core/session/Facts.h"

namespace tensorscope {

/// Named facts under a heading.
struct DetailSection {
    std::string title;
    std::vector<std::pair<std::string, std::string>> rows;
};

/// What the file says of the model as a whole.
std::vector<DetailSection> detailsOf(const Analysis& analysis);
/// An entry's identity, attributes, costs and tensors.
std::vector<DetailSection> detailsOf(const Analysis& analysis, const RunRecord* run, const Facts& facts, EntryId entry);

/// The tensors that cross an entry's border, each once.
struct Border {
    std::vector<ValueId> outputs; ///< the entry's own value first
    std::vector<ValueId> inputs;
    std::vector<ValueId> weights; ///< every constant that it reads, learnt ones first
};

Border borderOf(const Analysis& analysis, EntryId entry);

} // namespace tensorscope
