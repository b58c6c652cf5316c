#include "core/formats/tflite/Builtins.h"

#include "core/formats/Text.h"

#include <flatbuffers/flexbuffers.h>

#include <algorithm>

namespace tensorscope::tflite {
namespace {

/// In the order of their codes.
constexpr std::string_view builtinNames =
    "ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE EMBEDDING_LOOKUP FLOOR "
    "FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D LOCAL_RESPONSE_NORMALIZATION LOGISTIC "
    "LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU RELU_N1_TO_1 RELU6 RESHAPE RESIZE_BILINEAR RNN SOFTMAX SPACE_TO_DEPTH "
    "SVDF TANH CONCAT_EMBEDDINGS SKIP_GRAM CALL CUSTOM EMBEDDING_LOOKUP_SPARSE PAD UNIDIRECTIONAL_SEQUENCE_RNN GATHER "
    "BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND TRANSPOSE MEAN SUB DIV SQUEEZE UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE "
    "BIDIRECTIONAL_SEQUENCE_RNN EXP TOPK_V2 SPLIT LOG_SOFTMAX DELEGATE BIDIRECTIONAL_SEQUENCE_LSTM CAST PRELU MAXIMUM "
    "ARG_MAX MINIMUM LESS NEG PADV2 GREATER GREATER_EQUAL LESS_EQUAL SELECT SLICE SIN TRANSPOSE_CONV SPARSE_TO_DENSE "
    "TILE EXPAND_DIMS EQUAL NOT_EQUAL LOG SUM SQRT RSQRT SHAPE POW ARG_MIN FAKE_QUANT REDUCE_PROD REDUCE_MAX PACK "
    "LOGICAL_OR ONE_HOT LOGICAL_AND LOGICAL_NOT UNPACK REDUCE_MIN FLOOR_DIV REDUCE_ANY SQUARE ZEROS_LIKE FILL "
    "FLOOR_MOD RANGE RESIZE_NEAREST_NEIGHBOR LEAKY_RELU SQUARED_DIFFERENCE MIRROR_PAD ABS SPLIT_V UNIQUE CEIL "
    "REVERSE_V2 ADD_N GATHER_ND COS WHERE RANK ELU REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE MATRIX_SET_DIAG ROUND "
    "HARD_SWISH IF WHILE NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 SCATTER_ND SELECT_V2 DENSIFY SEGMENT_SUM "
    "BATCH_MATMUL PLACEHOLDER_FOR_GREATER_OP_CODES CUMSUM CALL_ONCE BROADCAST_TO RFFT2D CONV_3D IMAG REAL COMPLEX_ABS "
    "HASHTABLE HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE REDUCE_ALL CONV_3D_TRANSPOSE VAR_HANDLE READ_VARIABLE "
    "ASSIGN_VARIABLE BROADCAST_ARGS RANDOM_STANDARD_NORMAL BUCKETIZE RANDOM_UNIFORM MULTINOMIAL GELU "
    "DYNAMIC_UPDATE_SLICE RELU_0_TO_1 UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_SUM ATAN2 "
    "UNSORTED_SEGMENT_MIN SIGN BITCAST BITWISE_XOR RIGHT_SHIFT STABLEHLO_LOGISTIC STABLEHLO_ADD STABLEHLO_DIVIDE "
    "STABLEHLO_MULTIPLY STABLEHLO_MAXIMUM STABLEHLO_RESHAPE STABLEHLO_CLAMP STABLEHLO_CONCATENATE "
    "STABLEHLO_BROADCAST_IN_DIM STABLEHLO_CONVOLUTION STABLEHLO_SLICE STABLEHLO_CUSTOM_CALL STABLEHLO_REDUCE "
    "STABLEHLO_ABS STABLEHLO_AND STABLEHLO_COSINE STABLEHLO_EXPONENTIAL STABLEHLO_FLOOR STABLEHLO_LOG "
    "STABLEHLO_MINIMUM STABLEHLO_NEGATE STABLEHLO_OR STABLEHLO_POWER STABLEHLO_REMAINDER STABLEHLO_RSQRT "
    "STABLEHLO_SELECT STABLEHLO_SUBTRACT STABLEHLO_TANH STABLEHLO_SCATTER STABLEHLO_COMPARE STABLEHLO_CONVERT "
    "STABLEHLO_DYNAMIC_SLICE STABLEHLO_DYNAMIC_UPDATE_SLICE STABLEHLO_PAD STABLEHLO_IOTA STABLEHLO_DOT_GENERAL "
    "STABLEHLO_REDUCE_WINDOW STABLEHLO_SORT STABLEHLO_WHILE STABLEHLO_GATHER STABLEHLO_TRANSPOSE DILATE "
    "STABLEHLO_RNG_BIT_GENERATOR REDUCE_WINDOW STABLEHLO_COMPOSITE STABLEHLO_SHIFT_LEFT STABLEHLO_CBRT STABLEHLO_CASE ";

enum class OptionKind : std::uint8_t {
    Passed, ///< it says nothing that the tensors do not
    Integer,
    Byte,
    Number,
    Integers,
    Numbers,
    Text,
    Padding,
    Activation,
    Mirroring,
    Type,
    Subgraph
};

struct Option {
    const char* name = "";
    OptionKind kind = OptionKind::Passed;
    int usual = 0;
};

/// The tables of the second union are numbered from here.
constexpr int secondUnion = 256;

/// The fields of each table of options, in order, by its number in the schema's union.
std::map<int, std::vector<Option>> optionTables()
{
    using enum OptionKind;
    const Option padding{"padding", Padding};
    const Option strideW{"stride_w", Integer};
    const Option strideH{"stride_h", Integer};
    const Option fused{"fused_activation_function", Activation};
    const Option dilationW{"dilation_w_factor", Integer, 1};
    const Option dilationH{"dilation_h_factor", Integer, 1};
    const Option asymmetric{"asymmetric_quantize_inputs", Byte};
    const Option axis{"axis", Integer};
    const Option cellClip{"cell_clip", Number};
    const Option projectionClip{"proj_clip", Number};
    const Option timeMajor{"time_major", Byte};
    const Option corners{"align_corners", Byte};
    const Option centres{"half_pixel_centers", Byte};
    const Option powers{"pot_scale_int16", Byte, 1};
    // clang-format off
    return {
        {1, {padding, strideW, strideH, fused, dilationW, dilationH}},
        {2, {padding, strideW, strideH, {"depth_multiplier", Integer}, fused, dilationW, dilationH}},
        {5, {padding, strideW, strideH, {"filter_width", Integer}, {"filter_height", Integer}, fused}},
        {6, {{"rank", Integer}, fused, asymmetric}},
        {7, {fused, asymmetric}},
        {8, {fused, {"weights_format", Byte}, {"keep_num_dims", Byte}, asymmetric}},
        {9, {{"beta", Number}}},
        {10, {axis, fused}},
        {11, {fused, powers}},
        {13, {{"radius", Integer}, {"bias", Number}, {"alpha", Number}, {"beta", Number}}},
        {14, {fused, cellClip, projectionClip, {"kernel_type", Byte}, asymmetric}},
        {15, {{}, {}, corners, centres}},
        {17, {{"new_shape", Integers}}},
        {19, {{"block_size", Integer}}},
        {21, {fused}},
        {23, {axis, {"batch_dims", Integer}}},
        {27, {{"keep_dims", Byte}}},
        {28, {fused, powers}},
        {29, {fused}},
        {30, {{"squeeze_dims", Integers}}},
        {31, {timeMajor, fused, asymmetric}},
        {32, {{"begin_mask", Integer}, {"end_mask", Integer}, {"ellipsis_mask", Integer}, {"new_axis_mask", Integer},
              {"shrink_axis_mask", Integer}, {"offset", Byte}}},
        {40, {{"output_type", Type}}},
        {49, {padding, strideW, strideH, fused}},
        {55, {{"out_type", Type}}},
        {57, {{"output_type", Type}}},
        {58, {{"min", Number}, {"max", Number}, {"num_bits", Integer}}},
        {59, {{}, axis}},
        {61, {axis}},
        {64, {{}, axis}},
        {69, {fused, cellClip, projectionClip, {"merge_outputs", Byte}, {"time_major", Byte, 1}, asymmetric}},
        {71, {fused, cellClip, projectionClip, timeMajor, asymmetric, {"diagonal_recurrent_tensors", Byte}}},
        {74, {corners, centres}},
        {75, {{"alpha", Number}}},
        {77, {{"mode", Mirroring}}},
        {80, {{"out_idx", Type, 2}}},
        {87, {{"seq_dim", Integer}, {"batch_dim", Integer}}},
        {92, {{"then_branch", Subgraph}, {"else_branch", Subgraph}}},
        {93, {{"cond", Subgraph}, {"body", Subgraph}}},
        {94, {{"block_size", Integer}}},
        {101, {{"adj_x", Byte}, {"adj_y", Byte}, asymmetric}},
        {102, {{"exclusive", Byte}, {"reverse", Byte}}},
        {103, {{"init", Subgraph}}},
        {106, {padding, {"stride_d", Integer}, strideW, strideH, fused, {"dilation_d_factor", Integer, 1}, dilationW,
               dilationH}},
        {111, {{"container", Text}, {"shared_name", Text}}},
        {115, {{"boundaries", Numbers}}},
        {116, {{"approximate", Byte}}},
        {secondUnion + 21, {{"name", Text}, {"decomposition", Subgraph}}},
    };
    // clang-format on
}

std::string wordFor(int code, std::initializer_list<const char*> words)
{
    return code >= 0 && code < std::ssize(words) ? words.begin()[code] : std::to_string(code);
}

Attribute optionIn(const FlatTable& table, int field, const Option& option)
{
    const auto byte = [&] { return table.number(field, static_cast<std::int8_t>(option.usual)); };
    switch (option.kind) {
    case OptionKind::Byte:
        return std::int64_t{byte()};
    case OptionKind::Number:
        return double{table.number<float>(field)};
    case OptionKind::Integers:
        return table.numbers<std::int32_t>(field);
    case OptionKind::Numbers:
        return table.numbers<float, double>(field);
    case OptionKind::Text:
        return table.words(field);
    case OptionKind::Padding:
        return wordFor(byte(), {"SAME", "VALID"});
    case OptionKind::Activation:
        return wordFor(byte(), {"NONE", "RELU", "RELU_N1_TO_1", "RELU6", "TANH", "SIGN_BIT"});
    case OptionKind::Mirroring:
        return wordFor(byte(), {"REFLECT", "SYMMETRIC"});
    case OptionKind::Type:
        return std::string(storedType(byte()).name);
    default:
        return std::int64_t{table.number<std::int32_t>(field, option.usual)};
    }
}

} // namespace

std::string operatorNamedBy(const FlatTable& code)
{
    static const auto names = fieldsOf(builtinNames, " ");
    // The field of one byte came first, and serves up to 127.
    const auto number = std::max<int>(code.number<std::int8_t>(0), code.number<std::int32_t>(3));
    if (number < 0 || number >= std::ssize(names))
        return fmt::format("BUILTIN_{}", number);
    if (names[number] != "CUSTOM")
        return names[number];
    const auto own = code.words(1);
    return own.empty() || std::ranges::count(names, own) > 0 ? "CUSTOM_" + own : own;
}

void readOptions(const FlatTable& table, OperatorEntry& entry)
{
    static const auto tables = optionTables();
    const int first = table.number<std::uint8_t>(3);
    const auto found = tables.find(first != 0 ? first : secondUnion + table.number<std::uint8_t>(11));
    if (found == tables.end())
        return;
    const auto options = table.table(first != 0 ? 4 : 12);
    for (int field = 0; const auto& option : found->second) {
        if (option.kind == OptionKind::Subgraph)
            entry.subgraphs[option.name] = options.number<std::int32_t>(field);
        else if (option.kind != OptionKind::Passed)
            entry.options[option.name] = optionIn(options, field, option);
        ++field;
    }
}

void readCustomOptions(const std::string& bytes, OperatorEntry& entry)
{
    constexpr std::size_t longest = 1 << 12;
    const std::vector<std::uint8_t> aligned(bytes.begin(), bytes.end());
    std::vector<std::uint8_t> visited;
    if (bytes.size() < 3 || bytes.size() > longest
        || !flexbuffers::VerifyBuffer(aligned.data(), aligned.size(), &visited))
        return;
    const auto map = flexbuffers::GetRoot(aligned).AsMap();
    for (std::size_t index = 0; index < std::min(map.size(), map.Keys().size()); ++index) {
        const std::string_view key = map.Keys()[index].AsKey();
        const auto name = decodeText(std::as_bytes(std::span(key)));
        if (const auto value = map.Values()[index]; value.IsFloat())
            entry.options[name] = value.AsDouble();
        else if (value.IsIntOrUint() || value.IsBool())
            entry.options[name] = std::int64_t{value.AsInt64()};
    }
}

} // namespace tensorscope::tflite
