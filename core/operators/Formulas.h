#pragma once

#include "core/autodiff/Formula.h"

/// The textbook's rules for layers that are more than one primitive. A registration names its own in Traits::formula.
namespace tensorscope::formulas {

// clang-format off
constexpr std::string_view withoutMeanAndScale = "Shifting or scaling a whole group changes nothing, so those parts of the gradient are taken out.";
constexpr std::string_view normalisedBackward = R"(\frac{1}{σ} (g − ⟨g⟩ − z ⟨g z⟩),  g = γ @y; ∑ @y · \frac{x − μ}{σ}; ∑ @y)";
constexpr std::string_view normalisedForward = R"(γ z + β,  z = \frac{x − μ}{σ})";
constexpr std::string_view throughActivation = "The gradient first passes the activation φ, and then the product as if there were none.";

inline constexpr FormulaRow chainRule{"", "x_#", "f(x_1, …)", R"((\frac{∂y}{∂x_#})^T @y)", "Step into the layer to see the rule of each of its primitives."};
inline constexpr FormulaRow gemm{"", "x W b", "x W + b", "@y W^T; x^T @y; ∑ @y", "Each input collects the gradient of every output, weighted by the weight between them."};
inline constexpr FormulaRow gemmTransposed{"", "x W b", "x W^T + b", "@y W; (@y)^T x; ∑ @y", "Each input collects the gradient of every output, weighted by the weight between them."};
inline constexpr FormulaRow sum{"", "x_#", "x_1 + x_2 + …", "@y", "A sum hands its gradient, unchanged, to every input."};
inline constexpr FormulaRow mean{"", "x_#", R"(\frac{1}{n} (x_1 + x_2 + …))", R"(\frac{1}{n} @y)", "The n inputs share the gradient equally."};
inline constexpr FormulaRow identity{"", "x", "x", "@y", "The gradient passes through unchanged."};
inline constexpr FormulaRow detach{"", "x", R"(\detach(x))", "0", "The value passes, but from here on it counts as a constant, so no gradient comes back."};
inline constexpr FormulaRow dropout{"", "x", "x", "@y", "Outside training nothing is dropped, so the gradient passes through."};
inline constexpr FormulaRow dropoutTraining{"", "x", R"(\frac{m x}{1 − p})", R"(@y · \frac{m}{1 − p})", "The mask m is 0 for a share p of the values, and those get no gradient in this step."};
inline constexpr FormulaRow batchNormalizationTraining{"", "x γ β", normalisedForward, normalisedBackward, "In training, μ and σ are the batch's own, so each example's gradient depends on all the others."};
inline constexpr FormulaRow split{"", "x", R"(\parts  \of  x)", "[@y_1, @y_2, …]", "The parts' gradients are joined again."};
inline constexpr FormulaRow pad{"", "x p c", R"(\pad(x, c))", R"(@y[\inside] + ∑_{\copies} @y;; ∑ @y[\border])", "The gradient is cropped to the input; what was copied into the border gets its copies' too."};
inline constexpr FormulaRow leakyRelu{"", "x", R"(\max(x, α x))", R"(@y · (1  \if  x > 0,  \else  α))", "A gate that never quite closes: a small share of the gradient always passes."};
inline constexpr FormulaRow parametricRelu{"", "x α", R"(x  \if  x > 0,  \else  α x)", R"(@y · (1  \if  x > 0,  \else  α); @y · \min(x, 0))", "A leaky gate whose leak is learnt."};
inline constexpr FormulaRow elu{"", "x", R"(x  \if  x > 0,  \else  α (e^x − 1))", R"(@y · (1  \if  x > 0,  \else  y + α))", "The slope fades smoothly for negative inputs."};
inline constexpr FormulaRow hardSigmoid{"", "x", R"(\clip(α x + β, 0, 1))", "@y · α [0 < y < 1]", "The gradient passes only on the ramp."};
inline constexpr FormulaRow hardSwish{"", "x", R"(x · \clip(\frac{x + 3}{6}, 0, 1))", R"(@y · (\frac{2x + 3}{6} [|x| < 3] + [x ≥ 3]))", "A gate that opens along a parabola."};
inline constexpr FormulaRow swish{"", "x", "x σ(α x)", "@y · (α y + σ(α x) (1 − α y))", "A soft gate; σ is the sigmoid."};
inline constexpr FormulaRow averagePool{"", "x", R"(\frac{1}{n} ∑_{\window} x)", R"(∑_{\windows} \frac{1}{n} @y)", "Each window's gradient is shared equally among its n elements."};
inline constexpr FormulaRow batchNormalization{"", "x γ β μ v", R"(γ \frac{x − μ}{\sqrt{v + ε}} + β)", R"(@y · \frac{γ}{\sqrt{v + ε}}; ∑ @y · \frac{x − μ}{\sqrt{v + ε}}; ∑ @y; −∑ @x; −∑ @y · \frac{y − β}{2 (v + ε)})", "With stored statistics it is one scale and one shift for each channel."};
inline constexpr FormulaRow layerNormalization{"", "x γ β", normalisedForward, normalisedBackward, withoutMeanAndScale};
inline constexpr FormulaRow localResponse{"", "x", R"(x s^{−β},  s = k + \frac{α}{n} ∑_{\near} x^2)", R"(@y s^{−β} − \frac{2 α β}{n} x ∑_{\near} @y \frac{y}{s})", "A value acts on its own output, and also damps those of the channels beside it."};
inline constexpr FormulaRow softmaxCrossEntropyLoss{"", "x t", R"(−\frac{1}{n} ∑ \ln \softmax(x)[t])", R"(@y · \frac{1}{n} (\softmax(x) − \onehot(t)))", "Each score's gradient is its share, less 1 for the right class."};
inline constexpr FormulaRow resize{"", "x", R"(∑_{\near} w x)", R"(∑_{\outputs} w @y)", "Each input pixel gets the gradient of the outputs that sampled it, by their interpolation weights w."};
inline constexpr FormulaRow activatedGemm{"", "x W b", "φ(z),  z = x W + b", R"(g W^T,  g = (\frac{∂φ}{∂z})^T @y; x^T g; ∑ g)", throughActivation};
inline constexpr FormulaRow activatedConv{"", "x W b", "φ(z),  z = x ∗ W + b", R"(g ∗^T W,  g = (\frac{∂φ}{∂z})^T @y; x ∗ g; ∑ g)", throughActivation};
inline constexpr FormulaRow activatedConvTranspose{"", "x W b", "φ(z),  z = x ∗^T W + b", R"(g ∗ W,  g = (\frac{∂φ}{∂z})^T @y; g ∗ x; ∑ g)", throughActivation};
inline constexpr FormulaRow convTransposeAfterShape{"", "s W x", "x ∗^T W", "; @y ∗ x; @y ∗ W", "A transposed convolution's gradient is a plain convolution."};
inline constexpr FormulaRow embedding{"", "i E", "E[i]", R"(; ∑_{\uses} @y)", "Each row of the table gets the gradient of every place that looked it up."};
inline constexpr FormulaRow relu6{"", "x", R"(\clip(x, 0, 6))", "@y · [0 < x < 6]", "A gate that is closed below 0 and again above 6."};
inline constexpr FormulaRow square{"", "x", "x^2", "2 x @y", "The slope grows with the value."};
inline constexpr FormulaRow rsqrt{"", "x", R"(\frac{1}{\sqrt{x}})", R"(−\frac{1}{2} y^3 @y)", "The slope is steep where x is small."};
inline constexpr FormulaRow squaredDifference{"", "a b", "(a − b)^2", "2 (a − b) @y; 2 (b − a) @y", "Both are pushed along their difference."};
inline constexpr FormulaRow rescaling{"", "x", "s x + o", "s @y", "The gradient is scaled as the values were."};
inline constexpr FormulaRow localResponseOfSum{"", "x", R"(x s^{−β},  s = k + α ∑_{\near} x^2)", R"(@y s^{−β} − 2 α β x ∑_{\near} @y \frac{y}{s})", "A value acts on its own output, and also damps those of the channels beside it."};
inline constexpr FormulaRow splitAfterAxis{"", "a x", R"(\parts  \of  x)", "; [@y_1, @y_2, …]", "The parts' gradients are joined again."};
inline constexpr FormulaRow addedProduct{"", "c A B", "β c + α A B", "β ∑ @y; α @y B^T; α A^T @y", "Each factor's gradient is the upstream gradient times the other factor."};
inline constexpr FormulaRow attention{"", "Q K V m", R"(P V,  P = \softmax(s Q K^T + m))", R"(s G K,  G = P · (@y V^T − ∑ P · @y V^T); s G^T Q; P^T @y; ∑ G)", "The values get the gradient by their weights P. The queries and the keys get it through the softmax, as G."};
inline constexpr FormulaRow rootMeanSquare{"", "x γ", R"(γ z,  z = \frac{x}{r})", R"(\frac{1}{r} (g − z ⟨g z⟩),  g = γ @y; ∑ @y · z)", "r is the root mean square. Scaling a whole group changes nothing, so that part of the gradient is taken out."};
inline constexpr FormulaRow silu{"", "x", "x σ(x)", "@y · (y + σ(x) (1 − y))", "A soft gate; σ is the sigmoid."};
inline constexpr FormulaRow clamp{"", "x a b", R"(\min(\max(x, a), b))", "@y · [a ≤ x ≤ b]; @y · [x < a]; @y · [x > b]", "The gradient passes between the bounds, and on them."};
inline constexpr FormulaRow firstExtreme{"", "x", "x[i]", R"(@y  \at  i)", "The whole gradient goes to the element at the position i that is given with it, even where others tie."};
inline constexpr FormulaRow variance{"", "x", R"(\frac{1}{n − c} ∑ (x − μ)^2)", R"(@y · \frac{2 (x − μ)}{n − c})", "Each value is pushed by its distance from the mean."};
inline constexpr FormulaRow deviation{"", "x", R"(\sqrt{\frac{1}{n − c} ∑ (x − μ)^2})", R"(@y · \frac{x − μ}{(n − c) y})", "Where all values are equal, PyTorch takes the gradient for zero."};
inline constexpr FormulaRow tableFirst{"", "E i", "E[i]", R"(∑_{\uses} @y)", "Each row of the table gets the gradient of every place that looked it up. A padding row gets none."};
inline constexpr FormulaRow maskedFill{"", "x m c", R"(c  \if  m,  \else  x)", R"(@y · [\not m];; ∑ @y · [m])", "What was filled in gets no gradient."};
inline constexpr FormulaRow meanSquare{"", "x t", R"(\frac{1}{n} ∑ (x − t)^2)", R"(@y · \frac{2}{n} (x − t); @y · \frac{2}{n} (t − x))", "Both are pushed along their difference."};
inline constexpr FormulaRow overwritten{"", "x v", "v", "@y; 0", "The values were changed in place where autograd did not see it, so the gradient passes as if they were still x."};
// clang-format on

} // namespace tensorscope::formulas
