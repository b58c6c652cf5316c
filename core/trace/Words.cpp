#include "core/trace/Words.h"

#include <cctype>

namespace tensorscope {

namespace {

/// "leaky_relu" for "LeakyRelu", and "lstm" for "LSTM".
std::string inSnakeCase(std::string_view name)
{
    std::string word;
    for (unsigned char before = 0; const unsigned char letter : name) {
        if (std::isupper(letter) != 0 && std::islower(before) != 0)
            word += '_';
        word += static_cast<char>(std::tolower(letter));
        before = letter;
    }
    return word;
}

} // namespace

std::string wordFor(const Layer& layer)
{
    static const std::map<std::string_view, std::string_view> words{{"_to_copy", "cast"}, {"alias", "copy"},
        {"arg_max", "argmax"}, {"arg_min", "argmin"}, {"average_pool", "avg_pool"},
        {"batch_normalization", "batch_norm"}, {"clone", "copy"}, {"cross_entropy_loss", "cross_entropy"},
        {"cum_sum", "cumsum"}, {"div", "divide"}, {"eq", "=="}, {"equal", "=="}, {"eye_like", "eye"}, {"ge", "≥"},
        {"gemm", "linear"}, {"greater", ">"}, {"greater_or_equal", "≥"}, {"gt", ">"}, {"identity", "copy"},
        {"instance_normalization", "instance_norm"}, {"layer_normalization", "layer_norm"}, {"le", "≤"}, {"less", "<"},
        {"less_or_equal", "≤"}, {"linalg_norm", "norm"}, {"linalg_vector_norm", "norm"}, {"lt", "<"},
        {"m_t", "transpose"}, {"mat_mul", "matmul"}, {"mul", "multiply"}, {"ne", "≠"}, {"neg", "negate"},
        {"nll_loss_nd", "nll_loss"}, {"numpy_t", "transpose"}, {"pow", "power"}, {"reduce_l1", "norm"},
        {"reduce_l2", "norm"}, {"reduce_log_sum_exp", "logsumexp"}, {"reduce_max", "max"}, {"reduce_mean", "mean"},
        {"reduce_min", "min"}, {"reduce_prod", "prod"}, {"reduce_sum", "sum"}, {"rsub", "subtract"},
        {"scaled_dot_product_attention", "attention"}, {"select", "index"}, {"select_scatter", "assign"},
        {"slice_scatter", "assign"}, {"softmax_cross_entropy_loss", "cross_entropy"}, {"sub", "subtract"},
        {"t", "transpose"}, {"to", "cast"}, {"top_k", "topk"}, {"view_scatter", "assign"}};
    // PyTorch's own gather is another operation.
    const auto word = layer.op == "Gather" ? "index" : inSnakeCase(layer.op);
    const auto found = words.find(word);
    return found != words.end() ? std::string(found->second) : word;
}

} // namespace tensorscope
