#pragma once

namespace tensorscope {

/// Makes Qt Quick draw with its own rasteriser where OpenGL is missing or is itself software: that one repaints only
/// what has changed, and is several times quicker. QT_QUICK_BACKEND and QSG_RHI_BACKEND overrule it.
/// Call it before the first window is made.
void chooseRenderer();

} // namespace tensorscope
