#pragma once

#include "app/media/CardPicture.h"

#include <nlohmann/json_fwd.hpp>

namespace tensorscope {

/// What a page tells of the cell that is pointed at, for each of a card's tiles: where it lies, and as far as so many
/// bytes go, its cells' sums and values. The session is where the card was made.
nlohmann::json tileFacts(Session& session, const Card& card, const CardPicture::Painted& painted, std::size_t bytes);

} // namespace tensorscope
