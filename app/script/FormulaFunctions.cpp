#include "app/script/FormulaFunctions.h"

#include "core/tensor/Error.h"

#include <algorithm>
#include <map>

namespace tensorscope {

namespace {

// clang-format off
constexpr FormulaFunction functionTable[]{
    {u"abs absolute", u"x", u"The magnitude."},
    {u"acos arccos", u"x", u"The angle whose cosine is x."},
    {u"add", u"x, other", u"x + other."},
    {u"all", u"x, dim?, keepdim?", u"Whether every element is true."},
    {u"amax", u"x, dim?, keepdim?", u"The greatest element, of all or along axes."},
    {u"amin", u"x, dim?, keepdim?", u"The least element, of all or along axes."},
    {u"any", u"x, dim?, keepdim?", u"Whether some element is true."},
    {u"arange range", u"start, end?, step?, *, dtype?, requires_grad?", u"0, 1, … up to an end, or start, start + step, … up to one."},
    {u"argmax", u"x, dim?, keepdim?", u"The position of the greatest element."},
    {u"argmin", u"x, dim?, keepdim?", u"The position of the least element."},
    {u"argsort", u"x, dim?, descending?", u"The positions that would sort the elements."},
    {u"asin arcsin", u"x", u"The angle whose sine is x."},
    {u"atan arctan", u"x", u"The angle whose tangent is x."},
    {u"avg_pool2d", u"x, kernel_size, stride?, padding?", u"The mean of each window."},
    {u"binary_cross_entropy", u"x, target, *, reduction?", u"The cross-entropy of probabilities against targets from 0 to 1."},
    {u"binary_cross_entropy_with_logits", u"x, target, *, reduction?", u"The cross-entropy of the scores' sigmoids against targets from 0 to 1."},
    {u"bool", u"x", u"True where x is not 0."},
    {u"cat concat concatenate", u"tensors, dim?", u"A list of tensors, joined along an axis."},
    {u"ceil", u"x", u"Rounded up."},
    {u"chunk", u"x, chunks, dim?", u"So many equal parts along an axis, as in a, b = chunk(x, 2)."},
    {u"clamp clip", u"x, min?, max?", u"Each element, held between two bounds."},
    {u"clamp_max", u"x, max", u"Each element, held below a bound."},
    {u"clamp_min", u"x, min", u"Each element, held above a bound."},
    {u"clone copy contiguous", u"x", u"The same values."},
    {u"conv2d", u"x, weight, bias?, stride?, padding?, dilation?, groups?", u"A convolution of channels×height×width, with or without a batch."},
    {u"cos", u"x", u"The cosine."},
    {u"cosh", u"x", u"The hyperbolic cosine."},
    {u"cosine_similarity", u"x, other, dim?", u"The cosine of the angle between rows."},
    {u"cross_entropy", u"x, target, *, reduction?, label_smoothing?", u"The mean of −log softmax at each row's class, given as a number or as probabilities."},
    {u"crossentropy", u"scores, class", u"Minus the logarithm of the softmax's share for a class, counted from 0."},
    {u"cumprod", u"x, dim?", u"The running product along an axis."},
    {u"cumsum", u"x, dim?", u"The running sum along an axis."},
    {u"detach", u"x", u"The same value, through which no gradient passes."},
    {u"diag", u"x, diagonal?", u"A matrix's diagonal, or the matrix that has a vector as its diagonal."},
    {u"diagonal", u"x", u"A matrix's diagonal."},
    {u"div divide", u"x, other", u"x / other."},
    {u"dot", u"a, b", u"The sum of the products of two vectors."},
    {u"einsum", u"equation, *tensors", u"A sum of products in Einstein's notation, as in einsum(\"ij,jk->ik\", A, B)."},
    {u"elu", u"x, alpha?", u"x where it is positive, else alpha (exp(x) − 1)."},
    {u"embedding", u"index, weight", u"The rows of a table that the indices name."},
    {u"eq", u"x, other", u"x == other."},
    {u"erf", u"x", u"The error function."},
    {u"exp", u"x", u"e to the power of x."},
    {u"expand broadcast_to", u"x, *shape", u"Repeated along its axes of size 1, in which −1 keeps a size."},
    {u"expand_as", u"x, other", u"Repeated to the shape of another."},
    {u"expm1", u"x", u"exp(x) − 1, exact near 0."},
    {u"eye", u"n, *, dtype?, requires_grad?", u"The identity matrix."},
    {u"flatten ravel", u"x, start_dim?, end_dim?", u"Several axes, or all, joined into one."},
    {u"flip", u"x, *dim", u"In reverse order along axes."},
    {u"float double", u"x", u"As real numbers: 1 for true, and 0 for false."},
    {u"floor", u"x", u"Rounded down."},
    {u"full", u"shape, fill_value, *, dtype?, requires_grad?", u"A tensor of one value."},
    {u"gather", u"x, dim, index", u"The elements that the indices name along an axis, one for each index."},
    {u"ge", u"x, other", u"x >= other."},
    {u"gelu", u"x, *, approximate?", u"x times the normal distribution function of x."},
    {u"gt", u"x, other", u"x > other."},
    {u"hstack", u"tensors", u"A list of tensors, joined side by side."},
    {u"item", u"x", u"The only element, as a number without a gradient."},
    {u"l1_loss", u"x, target, *, reduction?", u"The mean absolute error."},
    {u"layer_norm", u"x, normalized_shape, weight?, bias?, eps?", u"Mean 0 and variance 1 over the last axes, then scaled and shifted."},
    {u"le", u"x, other", u"x <= other."},
    {u"leaky_relu", u"x, negative_slope?", u"x where it is positive, else 0.01 x."},
    {u"len", u"x", u"The size of the first axis."},
    {u"linear", u"x, weight, bias?", u"x @ weight.T + bias."},
    {u"linspace", u"start, end, steps, *, dtype?, requires_grad?", u"So many evenly spaced values, with both ends."},
    {u"log ln", u"x", u"The natural logarithm."},
    {u"log10", u"x", u"The logarithm to the base 10."},
    {u"log1p", u"x", u"log(1 + x), exact near 0."},
    {u"log2", u"x", u"The logarithm to the base 2."},
    {u"log_softmax", u"x, dim?", u"The logarithm of the softmax, computed safely."},
    {u"logical_and", u"x, other", u"x & other."},
    {u"logical_not", u"x", u"~x."},
    {u"logical_or", u"x, other", u"x | other."},
    {u"logsigmoid", u"x", u"The logarithm of the sigmoid, computed safely."},
    {u"logsumexp", u"x, dim?, keepdim?", u"log(sum(exp(x))), computed safely."},
    {u"long int", u"x", u"As whole numbers, rounded towards 0."},
    {u"lt", u"x, other", u"x < other."},
    {u"masked_fill", u"x, mask, value", u"The value where the mask is true, else x."},
    {u"matmul mm bmm mv", u"a, b", u"a @ b."},
    {u"max", u"x, other?, keepdim?, *, dim?", u"The greatest element, the greater of two, or with dim the values and indices along an axis."},
    {u"max_pool2d", u"x, kernel_size, stride?, padding?", u"The greatest of each window."},
    {u"maximum", u"x, other", u"The greater of two, element by element."},
    {u"mean", u"x, dim?, keepdim?", u"The mean of all elements, or along axes."},
    {u"min", u"x, other?, keepdim?, *, dim?", u"The least element, the lesser of two, or with dim the values and indices along an axis."},
    {u"minimum", u"x, other", u"The lesser of two, element by element."},
    {u"mse_loss", u"x, target, *, reduction?", u"The mean squared error."},
    {u"mul multiply", u"x, other", u"x * other."},
    {u"ne", u"x, other", u"x != other."},
    {u"neg negative", u"x", u"−x."},
    {u"nll_loss", u"x, target, *, reduction?", u"The mean of minus each row's log-probability for its class."},
    {u"norm", u"x, p?, dim?, keepdim?", u"The Euclidean length, or another p-norm."},
    {u"normalize", u"x, p?, dim?", u"Each row, divided by its length."},
    {u"numel", u"x", u"The number of elements."},
    {u"one_hot", u"index, num_classes?", u"A row of zeros with one 1 for each class number."},
    {u"ones", u"*shape, dtype?, requires_grad?", u"A tensor of ones."},
    {u"ones_like", u"x", u"Ones in the shape of x."},
    {u"outer", u"a, b", u"The matrix of all products of two vectors' elements."},
    {u"permute", u"x, *dim", u"The axes in another order."},
    {u"pow power", u"x, exponent", u"x ** exponent."},
    {u"prod", u"x, dim?, keepdim?", u"The product of all elements, or along axes."},
    {u"rand", u"*shape, dtype?, requires_grad?", u"Uniform values from 0 to 1: the same on every run, and not PyTorch's."},
    {u"randn", u"*shape, dtype?, requires_grad?", u"Standard normal values: the same on every run, and not PyTorch's."},
    {u"reciprocal", u"x", u"1 / x."},
    {u"relu", u"x", u"x where it is positive, else 0."},
    {u"repeat", u"x, *shape", u"So many copies along each axis, as in PyTorch."},
    {u"reshape view", u"x, *shape", u"The same elements under another shape, in which one size may be −1."},
    {u"roll", u"x, shifts, dim?", u"Shifted round along an axis."},
    {u"round", u"x, decimals?", u"Rounded to the nearest; halves go to the even number."},
    {u"rsqrt", u"x", u"1 / sqrt(x)."},
    {u"scaled_dot_product_attention", u"query, key, value, attn_mask?, *, is_causal?, scale?", u"softmax(query @ key.T / sqrt(d)) @ value."},
    {u"sigmoid", u"x", u"1 / (1 + exp(−x))."},
    {u"sign", u"x", u"−1, 0 or 1."},
    {u"silu", u"x", u"x times the sigmoid of x."},
    {u"sin", u"x", u"The sine."},
    {u"sinh", u"x", u"The hyperbolic sine."},
    {u"size", u"x, dim?", u"The size along an axis, or the shape."},
    {u"softmax", u"x, dim?", u"Shares that add up to 1 along an axis, by default the last."},
    {u"softplus", u"x", u"log(1 + exp(x))."},
    {u"sort", u"x, dim?, descending?", u"The values in order along an axis, and their indices."},
    {u"split", u"x, split_size, dim?", u"Parts of one size along an axis, as in PyTorch."},
    {u"sqrt", u"x", u"The square root."},
    {u"square", u"x", u"x times x."},
    {u"squeeze", u"x, dim?", u"Without an axis of size 1, or without all such."},
    {u"stack", u"tensors, dim?", u"A list of tensors, joined along a new axis."},
    {u"std", u"x, dim?, unbiased?, keepdim?, *, correction?", u"The standard deviation. It divides by n − 1, as PyTorch does; np.std divides by n."},
    {u"sub subtract", u"x, other", u"x − other."},
    {u"sum", u"x, dim?, keepdim?", u"The sum of all elements, or along axes."},
    {u"t", u"x", u"A matrix's transpose."},
    {u"tan", u"x", u"The tangent."},
    {u"tanh", u"x", u"The hyperbolic tangent."},
    {u"tensor Tensor array asarray", u"values, *, dtype?, requires_grad?", u"A tensor of a number or of nested lists."},
    {u"tile", u"x, *shape", u"So many copies along each axis."},
    {u"to astype", u"x, dtype", u"In another type, such as float or torch.long."},
    {u"topk", u"x, k, dim?, largest?", u"The k greatest values along an axis, and their indices."},
    {u"trace", u"x", u"The sum of a matrix's diagonal."},
    {u"transpose swapaxes", u"x, dim0?, dim1?", u"Rows become columns, or two axes are swapped; also written A' or A.T."},
    {u"tril", u"x, diagonal?", u"A matrix with zeros above its diagonal."},
    {u"triu", u"x, diagonal?", u"A matrix with zeros below its diagonal."},
    {u"unsqueeze expand_dims", u"x, dim", u"With a new axis of size 1."},
    {u"var", u"x, dim?, unbiased?, keepdim?, *, correction?", u"The variance. It divides by n − 1, as PyTorch does; np.var divides by n."},
    {u"vector_norm", u"x, p?, dim?, keepdim?", u"The Euclidean length or another p-norm, of a matrix's elements too."},
    {u"view_as reshape_as", u"x, other", u"The same elements in the shape of another."},
    {u"vstack", u"tensors", u"A list of tensors, joined one above the other."},
    {u"where", u"condition, a, b", u"a where the condition holds, else b."},
    {u"zeros", u"*shape, dtype?, requires_grad?", u"A tensor of zeros."},
    {u"zeros_like", u"x", u"Zeros in the shape of x."},
};
// clang-format on

struct Parameter {
    QString name;
    bool isOptional = false;
    bool takesRest = false;
    bool goesByName = false;
};

QList<Parameter> parametersIn(QStringView text)
{
    QList<Parameter> list;
    for (bool goesByName = false; const auto part : text.split(u", ", Qt::SkipEmptyParts)) {
        const bool isStarred = part.startsWith('*');
        if (const auto name = part.toString().remove('*').remove('?'); !name.isEmpty())
            list.push_back({name, isStarred || part.endsWith('?'), isStarred, goesByName});
        goesByName = goesByName || isStarred;
    }
    return list;
}

/// The place of the parameter that a keyword names; past the end if none does.
qsizetype placeOfKeyword(const QList<Parameter>& parameters, const QString& keyword)
{
    static const std::map<QString, QString> synonyms{{"a_max", "max"}, {"a_min", "min"}, {"axis", "dim"},
        {"ddof", "correction"}, {"dims", "dim"}, {"input", "x"}, {"k", "diagonal"}, {"keepdims", "keepdim"},
        {"num", "steps"}, {"ord", "p"}, {"shift", "shifts"}, {"size", "shape"}, {"stop", "end"}};
    const auto isOwn = std::ranges::count(parameters, keyword, &Parameter::name) > 0;
    const auto& name = isOwn || !synonyms.contains(keyword) ? keyword : synonyms.at(keyword);
    return std::ranges::find(parameters, name, &Parameter::name) - parameters.begin();
}

} // namespace

std::span<const FormulaFunction> formulaFunctions()
{
    return functionTable;
}

const FormulaFunction* formulaFunctionNamed(QStringView name)
{
    const auto* found = std::ranges::find_if(
        functionTable, [&](const FormulaFunction& each) { return each.names.split(' ').contains(name); });
    return found != std::end(functionTable) ? found : nullptr;
}

QList<Argument> boundArguments(QStringView function, QStringView parameters, const QList<Argument>& given)
{
    const auto expect = [&](bool holds, const QString& fault) {
        if (!holds)
            throw Error(QString("%1 %2. It is written %1(%3).").arg(function, fault, parameters).toStdString());
    };
    const auto wanted = parametersIn(parameters);
    QList<QStringList> values(wanted.size());
    for (qsizetype next = 0; const auto& [keyword, value] : given) {
        const auto place = keyword.isEmpty() ? next : placeOfKeyword(wanted, keyword);
        expect(place < wanted.size() && !(keyword.isEmpty() && wanted[place].goesByName),
            keyword.isEmpty() ? "has too many arguments" : QString("has no “%1” here").arg(keyword));
        expect(values[place].isEmpty() || (keyword.isEmpty() && wanted[place].takesRest),
            QString("is given “%1” twice").arg(wanted[place].name));
        values[place].push_back(value);
        next += keyword.isEmpty() && !wanted[place].takesRest ? 1 : 0;
    }
    QList<Argument> bound;
    for (qsizetype place = 0; const auto& parameter : wanted) {
        const auto& list = values[place++];
        expect(parameter.isOptional || !list.isEmpty(), QString("lacks “%1”").arg(parameter.name));
        bound.push_back({parameter.name, parameter.takesRest ? '[' + list.join(", ") + ']' : list.value(0, "void 0")});
    }
    return bound;
}

} // namespace tensorscope
