#include "core/autodiff/Formula.h"

#include <algorithm>

namespace tensorscope {
namespace {

constexpr std::string_view flatStairs = "The result is a staircase, flat wherever it has a slope: the gradient stops.";
constexpr std::string_view bySlope = "Each gradient is scaled by the function's slope at that element.";
constexpr std::string_view toWinners = "The gradient goes to the element that won; a tie shares it equally.";
constexpr std::string_view byOthers = "Each factor's gradient is scaled by the product of the others.";

// clang-format off
constexpr FormulaRow primitiveRows[]{
    {"Reshape", "x", R"(\reshape(x))", R"(\reshape(@y))", "No value changes, so the gradient only takes the input's shape."},
    {"Transpose", "x", R"(\permute(x))", R"(\permute^{−1}(@y))", "The gradient's axes are put back in the input's order."},
    {"Expand", "x", R"(\repeat(x))", R"(∑_{\copies} @y)", "Every copy affects L, so the original gets the sum of their gradients."},
    {"Slice", "x", R"(x[\part])", R"(\pad(@y, 0))", "The part that was taken gets its gradient back, and the rest gets zero."},
    {"Transfer", "x", "x", "@y", "The gradient goes back to the input's device."},
    {"Cast", "x", "x", "@y", "The gradient passes through, in the input's type."},
    {"Concat", "x_#", "[x_1, x_2, …]", R"(@y[\part_#])", "Each input takes back its own stretch of the gradient."},
    {"Pad", "x c", R"(\pad(x, c))", R"(@y[\inside]; ∑ @y[\border])", "The gradient is cropped to the input."},
    {"Gather", "x i", "x[i]", R"(∑_{\reads} @y)", "An element gets the sum of the gradients of the places that read it, or zero if none did."},
    {"ScatterElements", "x i u", R"(x  \with  y[i] = u)", R"(@y  \with  0  \at  i;; @y[i])", "What was overwritten gets nothing, and an update gets the gradient of its place."},
    {"ScatterAdd", "x i u", R"(x + ∑_{\at i} u)", "@y;; @y[i]", "Each update gets the gradient of its place."},
    {"ScatterMul", "x i u", R"(x · ∏_{\at i} u)", R"(@y · ∏_{\at i} u;; @y[i] · \frac{y[i]}{u})", byOthers},
    {"ScatterMax", "x i u", R"(\max(x, u  \at  i))", "@y · [x = y];; @y[i] · [u = y[i]]", toWinners},
    {"ScatterMin", "x i u", R"(\min(x, u  \at  i))", "@y · [x = y];; @y[i] · [u = y[i]]", toWinners},

    {"Neg", "x", "−x", "−@y", "The gradient changes sign."},
    {"Abs", "x", "|x|", R"(@y · \sign(x))", "The gradient changes sign where the input was negative."},
    {"Sign", "x", R"(\sign(x))", "0", flatStairs},
    {"Floor", "x", "⌊x⌋", "0", flatStairs},
    {"Ceil", "x", "⌈x⌉", "0", flatStairs},
    {"Round", "x", R"(\round(x))", "0", flatStairs},
    {"Relu", "x", R"(\max(x, 0))", "@y · [x > 0]", "A gate: the gradient passes where the input was positive, and nowhere else."},
    {"Reciprocal", "x", R"(\frac{1}{x})", "−@y · y^2", bySlope},
    {"Sqrt", "x", R"(\sqrt{x})", R"(@y · \frac{1}{2y})", "The slope grows without bound as the input nears zero."},
    {"Exp", "x", "e^x", "@y · y", "The exponential is its own slope."},
    {"Log", "x", R"(\ln x)", R"(@y · \frac{1}{x})", "The slope grows without bound as the input nears zero."},
    {"Erf", "x", R"(\erf(x))", R"(@y · \frac{2}{\sqrt{π}} e^{−x^2})", bySlope},
    {"Sigmoid", "x", R"(\frac{1}{1 + e^{−x}})", "@y · y (1 − y)", "The slope is at most ¼, and vanishes where the output saturates."},
    {"Softplus", "x", R"(\ln(1 + e^x))", R"(@y · \frac{1}{1 + e^{−x}})", bySlope},
    {"Gelu", "x", "x Φ(x)", "@y · (Φ(x) + x φ(x))", "A soft gate: Φ is the normal distribution function, and φ its density."},
    {"Sin", "x", R"(\sin x)", R"(@y · \cos x)", bySlope},
    {"Cos", "x", R"(\cos x)", R"(−@y · \sin x)", bySlope},
    {"Tan", "x", R"(\tan x)", "@y · (1 + y^2)", bySlope},
    {"Asin", "x", R"(\arcsin x)", R"(@y · \frac{1}{\sqrt{1 − x^2}})", bySlope},
    {"Acos", "x", R"(\arccos x)", R"(−@y · \frac{1}{\sqrt{1 − x^2}})", bySlope},
    {"Atan", "x", R"(\arctan x)", R"(@y · \frac{1}{1 + x^2})", bySlope},
    {"Sinh", "x", R"(\sinh x)", R"(@y · \cosh x)", bySlope},
    {"Cosh", "x", R"(\cosh x)", R"(@y · \sinh x)", bySlope},
    {"Tanh", "x", R"(\tanh x)", "@y · (1 − y^2)", "The slope is at most 1, and vanishes where the output saturates."},
    {"Asinh", "x", R"(\arsinh x)", R"(@y · \frac{1}{\sqrt{x^2 + 1}})", bySlope},
    {"Acosh", "x", R"(\arcosh x)", R"(@y · \frac{1}{\sqrt{x^2 − 1}})", bySlope},
    {"Atanh", "x", R"(\artanh x)", R"(@y · \frac{1}{1 − x^2})", bySlope},

    {"Add", "a b", "a + b", "@y; @y", "A sum hands its gradient, unchanged, to both inputs."},
    {"Sub", "a b", "a − b", "@y; −@y", "Both inputs get the gradient, the second with its sign changed."},
    {"Mul", "a b", "a · b", "@y · b; @y · a", "Each factor's gradient is scaled by the other factor."},
    {"Div", "a b", R"(\frac{a}{b})", R"(@y · \frac{1}{b}; −@y · \frac{a}{b^2})", "Both slopes grow without bound as the divisor nears zero."},
    {"Mod", "a b", R"(a  \mod  b)", R"(@y; @y · \frac{y − a}{b})", "Between its jumps the remainder moves with the dividend."},
    {"Pow", "a b", "a^b", R"(@y · b a^{b − 1}; @y · y \ln a)", bySlope},
    {"Max", "x_#", R"(\max(x_1, x_2, …))", "@y · [x_# = y]", toWinners},
    {"Min", "x_#", R"(\min(x_1, x_2, …))", "@y · [x_# = y]", toWinners},
    {"Where", "c a b", R"(a  \if  c,  \else  b)", R"(; @y · [c]; @y · [\not c])", "The gradient goes to the branch that was chosen."},
    {"MultiplyAdd", "a b c", "a · b + c", "@y · b; @y · a; @y", "Each factor's gradient is scaled by the other; the addend's is unchanged."},
    {"Gate", "x a b", "x · [a > b]", "@y · [a > b]; 0; 0", "The gradient passes where the value did."},
    {"Clip", "x a b", R"(\min(\max(x, a), b))", "@y · [a < x < b]; @y · [x ≤ a]; @y · [x ≥ b]", "The gradient passes only where the input lay between the bounds."},

    {"ReduceSum", "x", "∑ x", R"(\repeat(@y))", "Every term gets the whole gradient of its sum."},
    {"ReduceMean", "x", R"(\frac{1}{n} ∑ x)", R"(\frac{1}{n} \repeat(@y))", "The n terms share the gradient of their mean equally."},
    {"ReduceProd", "x", "∏ x", R"(@y · ∏_{\others} x)", byOthers},
    {"ReduceMax", "x", R"(\max x)", "@y · [x = y]", toWinners},
    {"ReduceMin", "x", R"(\min x)", "@y · [x = y]", toWinners},
    {"CumSum", "x", R"(∑_{\earlier} x)", R"(∑_{\later} @y)", "A term is in its own sum and every later one, and gets all their gradients."},
    {"CumProd", "x", R"(∏_{\earlier} x)", R"(\frac{1}{x} ∑_{\later} @y · y)", byOthers},
    {"Softmax", "x", R"(\frac{e^x}{∑ e^x})", "y · (@y − ∑ @y · y)", "Raising one score lowers every other share, so the gradients add up to zero."},
    {"LogSoftmax", "x", R"(x − \ln ∑ e^x)", "@y − e^y ∑ @y", "Each score gives up a part of the total gradient, in proportion to its probability."},
    {"Normalize", "x", R"(\frac{x − μ}{σ})", R"(\frac{1}{σ} (@y − ⟨@y⟩ − y ⟨@y · y⟩))", "Shifting or scaling all inputs changes nothing, so those parts are taken out; ⟨ ⟩ is a mean."},
    {"NormalizeRms", "x", R"(\frac{x}{r})", R"(\frac{1}{r} (@y − y ⟨@y · y⟩))", "r is the root mean square. Scaling all inputs changes nothing, so that part is taken out."},

    {"MatMul", "A B", "A B", "@y B^T; A^T @y", "Each factor's gradient is the upstream gradient times the other factor, transposed."},
    {"Conv", "x W b", "x ∗ W + b", "@y ∗^T W; x ∗ @y; ∑ @y", "Each input pixel collects the gradient of every output that it touched, weighted by the kernel."},
    {"ConvTranspose", "x W b", "x ∗^T W + b", "@y ∗ W; @y ∗ x; ∑ @y", "The gradient of a transposed convolution is an ordinary one, with the same kernel."},
    {"ConvWeightGradient", "x g", "x ∗ g", "g ∗^T @y; x ∗ @y", "It is linear in both inputs, so each gets a convolution of the other."},
    {"SumPool", "x", R"(∑_{\window} x)", R"(∑_{\windows} @y)", "An element gets the gradient of every window that covers it."},
    {"MaxPool", "x", R"(\max_{\window} x)", R"(∑_{\windows} @y · [x = y])", "Each window's gradient goes to its greatest element, the first if there are several."},
    {"PoolGradient", "g i", R"(\unpool(g))", R"(\pool(@y))", "Each element collects the gradient of the places that it was spread to."},
};
// clang-format on

} // namespace

const FormulaRow* primitiveFormula(std::string_view name)
{
    const auto* found = std::ranges::find(primitiveRows, name, &FormulaRow::title);
    return found == std::end(primitiveRows) ? nullptr : found;
}

} // namespace tensorscope
