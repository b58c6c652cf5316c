#pragma once

namespace tensorscope {

/// A float counts as right within absolute + relative × |expected|.
struct Tolerance {
    double relative = 1e-3;
    double absolute = 1e-5;
};

} // namespace tensorscope
