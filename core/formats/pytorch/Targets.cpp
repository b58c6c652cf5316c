#include "core/formats/pytorch/Targets.h"

#include <set>

namespace tensorscope::pytorch {
namespace {

using Synonyms = std::map<std::string_view, std::string_view>;
using NameSet = std::set<std::string_view>;

std::string usualName(std::string_view name, const Synonyms& synonyms)
{
    const auto found = synonyms.find(name);
    return std::string(found != synonyms.end() ? found->second : name);
}

std::string usualOperator(std::string_view name)
{
    static const Synonyms synonyms{{"__and__", "bitwise_and"}, {"__or__", "bitwise_or"}, {"__xor__", "bitwise_xor"},
        {"__lshift__", "bitwise_left_shift"}, {"__rshift__", "bitwise_right_shift"}, {"absolute", "abs"},
        {"arccos", "acos"}, {"arccosh", "acosh"}, {"arcsin", "asin"}, {"arcsinh", "asinh"}, {"arctan", "atan"},
        {"arctan2", "atan2"}, {"arctanh", "atanh"}, {"clip", "clamp"}, {"concat", "cat"}, {"concatenate", "cat"},
        {"divide", "div"}, {"true_divide", "div"}, {"multiply", "mul"}, {"subtract", "sub"}, {"negative", "neg"},
        {"fix", "trunc"}, {"greater", "gt"}, {"greater_equal", "ge"}, {"less", "lt"}, {"less_equal", "le"},
        {"not_equal", "ne"}, {"swapaxes", "transpose"}, {"swapdims", "transpose"}, {"moveaxis", "movedim"},
        {"mH", "mT"}, {"ravel", "flatten"}, {"positive", "alias"}, {"resolve_conj", "alias"}, {"resolve_neg", "alias"},
        {"requires_grad", "alias"}, {"ger", "outer"}, {"linalg_matmul", "matmul"}, {"special_expit", "sigmoid"},
        {"special_erf", "erf"}, {"special_erfc", "erfc"}, {"special_expm1", "expm1"}, {"special_log1p", "log1p"},
        {"special_logit", "logit"}, {"special_sinc", "sinc"}, {"special_logsumexp", "logsumexp"},
        {"special_softmax", "softmax"}, {"special_log_softmax", "log_softmax"}, {"special_xlogy", "xlogy"},
        {"unsafe_chunk", "chunk"}, {"unsafe_split", "split"}, {"unsafe_split_with_sizes", "split_with_sizes"},
        {"_convolution", "convolution"}, {"_adaptive_avg_pool2d", "adaptive_avg_pool2d"},
        {"_adaptive_avg_pool3d", "adaptive_avg_pool3d"}, {"native_batch_norm", "batch_norm"},
        {"_native_batch_norm_legit", "batch_norm"}, {"_native_batch_norm_legit_functional", "batch_norm"},
        {"_native_batch_norm_legit_no_training", "batch_norm"}, {"_batch_norm_no_update", "batch_norm"},
        {"native_group_norm", "group_norm"}, {"native_layer_norm", "layer_norm"}, {"nll_loss_forward", "nll_loss"},
        {"log_sigmoid_forward", "log_sigmoid"}, {"_pdist_forward", "pdist"}, {"is_nonzero", "item"}};
    return usualName(name, synonyms);
}

std::string operatorOnNumbers(std::string_view name)
{
    static const Synonyms synonyms{{"floordiv", "floor_divide"}, {"truediv", "div"}, {"mod", "remainder"},
        {"and_", "bitwise_and"}, {"or_", "bitwise_or"}, {"xor", "bitwise_xor"}, {"lshift", "bitwise_left_shift"},
        {"rshift", "bitwise_right_shift"}, {"pos", "alias"}, {"sym_float", "to"}, {"sym_int", "to"}, {"trunc", "to"},
        {"sym_max", "maximum"}, {"sym_min", "minimum"}, {"sym_not", "logical_not"}, {"not_", "logical_not"},
        {"sym_ite", "where"}, {"_sym_sqrt", "sqrt"}, {"sym_sqrt", "sqrt"}};
    return usualName(name, synonyms);
}

} // namespace

Target Target::named(std::string_view target)
{
    constexpr std::string_view prefix = "torch.ops.";
    if (!target.starts_with(prefix))
        return {.op = operatorOnNumbers(target.substr(target.rfind('.') + 1)), .isOfNumbers = true};
    target.remove_prefix(prefix.size());
    const auto space = target.substr(0, target.find('.'));
    target.remove_prefix(std::min(space.size() + 1, target.size()));
    std::string name(target.substr(0, target.find('.')));
    if (space != "aten" && space != "higher_order" && space != "tensorscope")
        return {std::string(space), name};
    Target result;
    if (name.starts_with("__i") && name.ends_with("__")) {
        result.isInPlace = true;
        name.erase(2, 1);
    } else if (name.ends_with('_') && !name.ends_with("__")) {
        result.isInPlace = true;
        name.pop_back();
    } else if (const auto stem = name.substr(0, name.rfind("_copy"));
        name.ends_with("_copy") && stem != "_to" && (alwaysViews(stem) || viewsIfPossible(stem))) {
        result.copies = true;
        name = stem;
    }
    const bool isOfTwo = (name == "max" || name == "min") && target.ends_with(".other");
    result.op = isOfTwo ? name + "imum" : usualOperator(name);
    return result;
}

std::string Target::parameterFor(const std::string& name, std::size_t position) const
{
    static const NameSet immaterial{"allow_tf32", "benchmark", "cudnn_enable", "cudnn_enabled", "deterministic",
        "device", "generator", "layout", "memory_format", "non_blocking", "pin_memory", "requires_grad"};
    static const std::map<std::string_view, std::vector<const char*>> unnamed{
        {"cond", {"pred", "true_fn", "false_fn", "operands"}},
        {"while_loop", {"cond_fn", "body_fn", "carried_inputs", "additional_inputs"}},
        {"where", {"condition", "self", "other"}}, {"pow", {"self", "exponent"}}};
    if (!isOfNumbers && !name.empty())
        return immaterial.contains(name) ? ""
                                         : usualName(name, {{"input", "self"}, {"axis0", "dim0"}, {"axis1", "dim1"}});
    const auto names = unnamed.contains(op) ? unnamed.at(op) : std::vector{"self", "other"};
    return position < names.size() ? names[position] : "argument " + std::to_string(position);
}

bool alwaysViews(std::string_view op)
{
    static const NameSet views{"alias", "as_strided", "broadcast_to", "chunk", "detach", "diagonal", "expand",
        "expand_as", "lift_fresh", "mT", "movedim", "narrow", "numpy_T", "permute", "select", "slice", "split",
        "split_with_sizes", "squeeze", "t", "tensor_split", "transpose", "unbind", "unflatten", "unfold", "unsqueeze",
        "view", "view_as"};
    return views.contains(op);
}

bool viewsIfPossible(std::string_view op)
{
    return op == "reshape" || op == "reshape_as" || op == "flatten";
}

bool makesTensorOfNumbers(std::string_view op)
{
    static const NameSet makers{"arange", "empty", "empty_strided", "eye", "full", "linspace", "ones", "rand", "randn",
        "scalar_tensor", "zeros"};
    return makers.contains(op);
}

} // namespace tensorscope::pytorch
