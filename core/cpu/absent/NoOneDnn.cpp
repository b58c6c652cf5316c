// Stands in for the fast path in a build without oneDNN, by declining all work.

#include "core/cpu/onednn/OneDnn.h"

// NOLINTBEGIN(readability-convert-member-functions-to-static): the real ones use their plans
namespace tensorscope::cpu {

class Plans {};

OneDnn::OneDnn() = default;
OneDnn::~OneDnn() = default;

bool OneDnn::computeY(const Convolution& /*convolution*/, const Tensor& /*bias*/, Workspace& /*work*/)
{
    return false;
}

bool OneDnn::computeX(const Convolution& /*convolution*/, Workspace& /*work*/)
{
    return false;
}

bool OneDnn::computeWeight(const Convolution& /*convolution*/, Workspace& /*work*/)
{
    return false;
}

void OneDnn::rehearse(Product<float> /*product*/, Workspace& /*work*/) {}

} // namespace tensorscope::cpu
// NOLINTEND(readability-convert-member-functions-to-static)
