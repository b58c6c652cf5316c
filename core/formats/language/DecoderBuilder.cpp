#include "core/formats/language/DecoderBuilder.h"

#include "core/formats/Text.h"
#include "core/formats/onnx/TensorReader.h"
#include "core/graph/Decoder.h"
#include "core/graph/Edits.h"
#include "core/graph/GraphBuilder.h"

#include <fmt/ranges.h>

#include <cmath>

namespace tensorscope::language {
namespace {

constexpr int atenVersion = 10;
constexpr int onnxVersionWithRotary = 23;
constexpr std::int64_t one = 1;

using Operands = std::vector<std::pair<std::string, ValueId>>;

/// A GGUF has side by side the rows that rope turns together, and transformers has them half a head apart.
Constant withRowsInHalves(Constant constant, std::int64_t headSize)
{
    const auto reorder = [load = constant.load, headSize] {
        const auto stored = load.stored();
        Data result(stored.dtype(), stored.shape());
        const auto size = stored.byteCount() / stored.shape()[0];
        for (std::int64_t row = 0; row < stored.shape()[0]; ++row) {
            const auto place = row - row % headSize + row % 2 * headSize / 2 + row % headSize / 2;
            std::ranges::copy(stored.bytes().subspan(row * size, size), result.writableBytes().begin() + place * size);
        }
        return result;
    };
    const auto type = constant.load.blockType();
    constant.load = type ? Constant::Loader(*type, reorder) : Constant::Loader(reorder);
    return constant;
}

/// A GGUF has Gemma's 1 added to the weights of its norms already.
Constant lessOne(const Constant& constant)
{
    return {constant.dtype, constant.shape, [load = constant.load] {
                auto numbers = load().toDoubles();
                std::ranges::for_each(numbers, [](double& number) { --number; });
                return Data::of(numbers).converted(DType::Float32);
            }};
}

class DecoderBuilder {
public:
    DecoderBuilder(const Settings& settings, StoredWeights weights)
        : m_settings(settings), m_family(*settings.family), m_modules(m_family.modules), m_weights(std::move(weights)),
          m_trunk(m_modules.trunk), m_place{m_trunk + '.'}
    {
    }

    Model build(std::vector<std::int64_t> endTokens)
    {
        auto x = embedded();
        m_decoder.embedding = nameOf(x);
        for (std::size_t index = 0; index < m_settings.blocks.size(); ++index) {
            m_place = {fmt::format("{}.{}.{}.", m_trunk, m_modules.blocks, index), fmt::format("blk.{}.", index)};
            x = block(x, m_settings.blocks[index]);
        }
        m_place = {m_trunk + '.'};
        x = normed(m_modules.finalNorm, x, m_settings.width);
        std::tie(m_decoder.normed, m_decoder.finalNorm) = std::tuple(nameOf(x), m_lastLayer);
        m_place = {};
        m_builder.addOutput(logitsOf(x));
        expectAllUsed();

        m_decoder.contextLength = m_settings.contextLength;
        m_decoder.longestShortText = m_settings.rope.longestShortText;
        m_decoder.endTokens = std::move(endTokens);
        return {.vocabularies = {{"aten", atenVersion}},
            .metadata = {{parametersKey, m_parameters}, {frozenKey, m_frozen}},
            .graph = std::move(m_builder).finish(),
            .decoder = std::make_shared<const Decoder>(std::move(m_decoder))};
    }

private:
    /// What the names of modules begin with, in transformers and in a GGUF.
    struct Place {
        std::string module;
        std::string gguf;
    };
    struct Angles {
        ValueId cosines = noValue;
        ValueId sines = noValue;
    };

    std::string nameOf(ValueId id) { return m_builder.value(id).name; }
    std::string pathOf(std::string_view module) const
    {
        return std::string(trimmed(m_place.module + std::string(module), "."));
    }

    /// A layer in a module. Its results have these names there, and the empty one is the module's own.
    std::vector<ValueId> addLayer(std::string_view module, const std::string& op, const Operands& operands,
        Attributes attributes, const std::vector<std::string>& results)
    {
        const auto path = pathOf(module);
        const bool isAten = op.front() >= 'a';
        Layer layer{.vocabulary = isAten ? "aten" : "onnx",
            .op = op,
            .version = isAten ? atenVersion : onnxVersionWithRotary,
            .attributes = std::move(attributes),
            .scope = fieldsOf(path, ".")};
        for (const auto& part : layer.scope)
            layer.name += (part.front() <= '9' ? '.' : '/') + part;
        const auto own = layer.name + '/' + (results.size() > 1 || results[0].empty() ? op : results[0]);
        m_lastLayer = layer.name = own;
        for (const auto& [parameter, id] : operands) {
            if (id != noValue && isAten)
                layer.parameters.push_back(parameter);
            if (id != noValue)
                layer.inputs.push_back(id);
        }
        for (const auto& result : results)
            layer.outputs.push_back(m_builder.valueNamed(trimmed(path + '.' + result, ".")));
        auto outputs = layer.outputs;
        m_builder.addLayer(std::move(layer));
        return outputs;
    }

    ValueId add(std::string_view module, const std::string& result, const std::string& op, const Operands& operands,
        Attributes attributes = {})
    {
        return addLayer(module, op, operands, std::move(attributes), {result}).front();
    }

    /// noValue for a bias that the file lacks.
    ValueId weight(const ModuleName& name, std::string_view kind, const Shape& shape, bool isNorm = false)
    {
        const auto own = fmt::format("{}.{}", pathOf(name.module), kind);
        const auto stored = m_weights.isGguf ? fmt::format("{}{}.{}", m_place.gguf, name.gguf, kind) : own;
        auto entry = m_weights.tensors.extract(stored);
        if (entry.empty() && kind == "bias")
            return noValue;
        if (entry.empty())
            fail("it lacks the weight {}", stored);
        auto& value = entry.mapped();
        value.name = own;
        if (auto& constant = value.constant) {
            if (constant->shape != shape || !isFloating(constant->dtype))
                fail("its weight {} is {} {}, but its settings need floats of {}", stored,
                    tensorscope::nameOf(constant->dtype), shapeText(constant->shape), shapeText(shape));
            constant = computedInFloat32(*constant);
            if (m_weights.isGguf && m_family.interleavesRotaryRows && (name.gguf == "attn_q" || name.gguf == "attn_k"))
                constant = withRowsInHalves(*constant, m_settings.headSize);
            if (m_weights.isGguf && m_family.isGemma && isNorm)
                constant = lessOne(*constant);
            value.dtype = DType::Float32;
            m_frozen += constant->isQuantised() ? own + '\n' : "";
        }
        m_parameters += own + '\n';
        const auto id = m_builder.valueNamed(own);
        m_builder.value(id) = std::move(value);
        return id;
    }

    ValueId linear(const ModuleName& name, ValueId x, std::int64_t from, std::int64_t to)
    {
        const auto bias = weight(name, "bias", {to});
        if (m_family.hasTransposedWeights && !m_weights.isGguf)
            return add(name.module, "", "addmm",
                {{"self", required(bias, name)}, {"mat1", x}, {"mat2", weight(name, "weight", {from, to})}});
        return add(
            name.module, "", "linear", {{"self", x}, {"weight", weight(name, "weight", {to, from})}, {"bias", bias}});
    }

    ValueId required(ValueId bias, const ModuleName& name) const
    {
        if (bias == noValue)
            fail("it lacks the weight {}.bias", pathOf(name.module));
        return bias;
    }

    /// x itself if the family has no such norm.
    ValueId normed(const ModuleName& name, ValueId x, std::int64_t size)
    {
        if (!name)
            return x;
        auto scale = weight(name, "weight", {size}, true);
        if (m_family.isGemma)
            scale = add(name.module, "scale", "add", {{"self", scale}}, {{"other", one}});
        const auto bias = m_family.hasLayerNorms ? required(weight(name, "bias", {size}), name) : noValue;
        return add(name.module, "", m_family.hasLayerNorms ? "layer_norm" : "rms_norm",
            {{"self", x}, {"weight", scale}, {"bias", bias}},
            {{"normalized_shape", Shape{size}}, {"eps", m_settings.epsilon}});
    }

    ValueId embedded()
    {
        const auto ids = m_builder.valueNamed("input_ids");
        m_builder.value(ids).dtype = DType::Int64;
        m_builder.value(ids).shape = {{1}, {-1, "tokens"}};
        m_builder.value(ids).ranges = {
            {}, {1, m_settings.contextLength, std::min<std::int64_t>(16, m_settings.contextLength)}};
        m_builder.addInput(ids);
        const auto positions = addPositions(ids);

        const auto& table = m_modules.embedding;
        m_embedding = weight(table, "weight", {m_settings.vocabulary, m_settings.width});
        auto x =
            add(table.module, m_family.isGemma ? "rows" : "", "embedding", {{"weight", m_embedding}, {"indices", ids}});
        if (m_family.isGemma)
            x = add(
                table.module, "", "mul", {{"self", x}}, {{"other", std::sqrt(static_cast<double>(m_settings.width))}});
        if (!m_modules.positions)
            return x;
        const auto places = weight(m_modules.positions, "weight", {m_settings.contextLength, m_settings.width});
        const auto placed =
            add(m_modules.positions.module, "", "embedding", {{"weight", places}, {"indices", positions}});
        return add("", "embedded", "add", {{"self", x}, {"other", placed}});
    }

    /// With the masks and angles that all blocks share.
    ValueId addPositions(ValueId ids)
    {
        const auto count = add("", "token_count", "sym_size", {{"self", ids}}, {{"dim", one}});
        const auto positions = add("", "positions", "arange", {{"end", count}}, {{"end", nameOf(count)}});
        const auto keys = add("", "key_positions", "arange", {{"end", count}}, {{"end", nameOf(count)}});
        std::tie(m_decoder.positions, m_decoder.keyPositions) = std::tuple(nameOf(positions), nameOf(keys));
        const auto queries = add("", "query_positions", "view", {{"self", positions}}, {{"size", Shape{1, -1, 1}}});
        m_masks[0] = add("", "causal_mask", "le", {{"self", keys}, {"other", queries}});
        for (const auto& [window, scale] : m_settings.blocks) {
            if (!m_masks.contains(window)) {
                const auto starts = add("", "before_window", "sub", {{"self", queries}}, {{"other", window}});
                const auto near = add("", "in_window", "gt", {{"self", keys}, {"other", starts}});
                m_masks[window] = add("", "window_mask", "logical_and", {{"self", m_masks[0]}, {"other", near}});
            }
            const bool isLocal = window > 0 && m_settings.ropeOfWindows != m_settings.rope;
            if (!m_modules.positions && m_angles[isLocal].cosines == noValue)
                m_angles[isLocal] = isLocal ? anglesOf("rotary_emb_local", m_settings.ropeOfWindows, queries)
                                            : anglesOf("rotary_emb", m_settings.rope, queries);
        }
        return positions;
    }

    Angles anglesOf(const std::string& module, const Rope& rope, ValueId queries)
    {
        const auto listed = [&](const char* name, const std::vector<double>& numbers) {
            const auto id = m_builder.valueNamed(pathOf(module) + name);
            onnx::setConstant(m_builder.value(id), constantOf(Data::of(numbers).converted(DType::Float32)));
            return id;
        };
        const std::pair<const std::string, Attribute> isFixed{"no_grad", "True"};
        auto frequencies = listed(".inv_freq", rope.frequencies);
        if (!rope.longFrequencies.empty()) {
            const auto last = add(module, "last_position", "amax", {{"self", queries}});
            const auto isLong = add(module, "is_long", "ge", {{"self", last}}, {{"other", rope.longestShortText}});
            frequencies = add(module, "frequencies", "where",
                {{"condition", isLong}, {"self", listed(".long_inv_freq", rope.longFrequencies)},
                    {"other", frequencies}},
                {isFixed});
        }
        const auto angles = add(module, "angles", "mul", {{"self", queries}, {"other", frequencies}}, {isFixed});
        const auto wave = [&](const std::string& op) {
            const auto plain = add(module, op, op, {{"self", angles}});
            return rope.factor == 1 ? plain
                                    : add(module, "scaled_" + op, "mul", {{"self", plain}}, {{"other", rope.factor}});
        };
        return {wave("cos"), wave("sin")};
    }

    ValueId block(ValueId x, const Settings::Block& settings)
    {
        auto& parts = m_decoder.blocks.emplace_back();
        const auto width = m_settings.width;
        auto written = attended(normed(m_modules.attentionNorm, x, width), settings, parts);
        parts.projection = m_lastLayer;
        written = normed(m_modules.normAfterAttention, written, width);
        parts.normAfterProjection = m_modules.normAfterAttention ? m_lastLayer : "";
        parts.attentionWrite = nameOf(written);
        x = add("", "attended", "add", {{"self", x}, {"other", written}});
        written = normed(m_modules.normAfterMlp, mlp(normed(m_modules.mlpNorm, x, width)), width);
        parts.mlpWrite = nameOf(written);
        x = add("", "", "add", {{"self", x}, {"other", written}});
        parts.result = nameOf(x);
        return x;
    }

    std::vector<ValueId> queriesKeysAndValues(ValueId x)
    {
        const auto [wide, narrow] =
            std::pair(m_settings.heads * m_settings.headSize, m_settings.sharedHeads * m_settings.headSize);
        if (!m_modules.queriesKeysValues) {
            return {linear({"self_attn.q_proj", "attn_q"}, x, m_settings.width, wide),
                linear({"self_attn.k_proj", "attn_k"}, x, m_settings.width, narrow),
                linear({"self_attn.v_proj", "attn_v"}, x, m_settings.width, narrow)};
        }
        return addLayer(m_modules.attention, "split_with_sizes",
            {{"self", linear(m_modules.queriesKeysValues, x, m_settings.width, wide + 2 * narrow)}},
            {{"split_sizes", Shape{wide, narrow, narrow}}, {"dim", -one}}, {"q", "k", "v"});
    }

    ValueId inHeads(const std::string& name, ValueId x, const ModuleName& norm, const Angles& angles)
    {
        const auto module = m_modules.attention;
        const auto size = m_settings.headSize;
        x = add(module, name + "_by_head", "unflatten", {{"self", x}}, {{"dim", -one}, {"sizes", Shape{-1, size}}});
        x = add(module, name, "transpose", {{"self", normed(norm, x, size)}}, {{"dim0", one}, {"dim1", 2 * one}});
        if (angles.cosines == noValue)
            return x;
        return add(module, "rotated_" + name, "RotaryEmbedding", {{"", x}, {"", angles.cosines}, {"", angles.sines}},
            {{"rotary_embedding_dim", 2 * std::ssize(m_settings.rope.frequencies)}});
    }

    ValueId attended(ValueId x, const Settings::Block& settings, Decoder::Block& parts)
    {
        const auto module = m_modules.attention;
        const auto given = queriesKeysAndValues(x);
        const auto angles = m_angles[settings.window > 0 && m_settings.ropeOfWindows != m_settings.rope];
        const Operands operands{{"query", inHeads("queries", given[0], m_modules.queryNorm, angles)},
            {"key", inHeads("keys", given[1], m_modules.keyNorm, angles)},
            {"value", inHeads("values", given[2], {}, {})}, {"attn_mask", m_masks[settings.window]}};
        // PyTorch's operator cannot cap its scores.
        x = m_settings.scoreCap > 0
            ? add(module, "heads", "Attention", operands, {{"scale", settings.scale}, {"softcap", m_settings.scoreCap}})
            : add(module, "heads", "scaled_dot_product_attention", operands,
                  {{"scale", settings.scale}, {"enable_gqa", "True"}});
        parts = {.keys = nameOf(operands[1].second),
            .values = nameOf(operands[2].second),
            .heads = nameOf(x),
            .attention = m_lastLayer};
        x = add(module, "heads_by_token", "transpose", {{"self", x}}, {{"dim0", one}, {"dim1", 2 * one}});
        x = add(module, "merged", "flatten", {{"self", x}}, {{"start_dim", 2 * one}});
        return linear(m_modules.projection, x, m_settings.heads * m_settings.headSize, m_settings.width);
    }

    ValueId activated(ValueId x)
    {
        if (m_settings.activation == "gelu_tanh")
            return add(m_modules.activation, "", "gelu", {{"self", x}}, {{"approximate", "tanh"}});
        return add(m_modules.activation, "", m_settings.activation, {{"self", x}});
    }

    ValueId mlp(ValueId x)
    {
        const auto [width, inner] = std::pair(m_settings.width, m_settings.innerWidth);
        auto gate = m_modules.gate ? activated(linear(m_modules.gate, x, width, inner)) : noValue;
        x = linear(m_modules.up, x, width, m_modules.upHoldsGate ? 2 * inner : inner);
        if (m_modules.upHoldsGate) {
            const auto halves =
                addLayer("mlp", "chunk", {{"self", x}}, {{"chunks", 2 * one}, {"dim", -one}}, {"gate", "up"});
            std::tie(gate, x) = std::tuple(activated(halves[0]), halves[1]);
        }
        x = gate == noValue ? activated(x) : add("mlp", "gated", "mul", {{"self", gate}, {"other", x}});
        return linear(m_modules.down, x, inner, width);
    }

    ValueId logitsOf(ValueId x)
    {
        constexpr ModuleName head{"lm_head", "output"};
        const auto matrix =
            m_settings.isTied ? m_embedding : weight(head, "weight", {m_settings.vocabulary, m_settings.width});
        x = add(head.module, "", "linear",
            {{"self", x}, {"weight", matrix}, {"bias", weight(head, "bias", {m_settings.vocabulary})}});
        m_decoder.head = m_lastLayer;
        if (const auto cap = m_settings.logitCap; cap > 0) {
            x = add("softcap", "scaled", "div", {{"self", x}}, {{"other", cap}});
            x = add("softcap", "", "mul", {{"self", add("softcap", "tanh", "tanh", {{"self", x}})}}, {{"other", cap}});
        }
        m_builder.value(x).name = "logits";
        return x;
    }

    void expectAllUsed() const
    {
        std::vector<std::string> unused;
        for (const auto& name : std::views::keys(m_weights.tensors)) {
            // Old versions of transformers saved these buffers.
            if (!name.ends_with(".attn.bias") && !name.ends_with(".attn.masked_bias") && !name.ends_with(".inv_freq"))
                unused.push_back(name);
        }
        if (!unused.empty())
            throw Unsupported(
                fmt::format("a {} with its settings has no place for {}", m_family.type, firstFew(unused)));
    }

    const Settings& m_settings;
    const Family& m_family;
    const Modules& m_modules;
    StoredWeights m_weights; ///< those that have no place yet
    std::string m_trunk;
    Place m_place;
    GraphBuilder m_builder;
    Decoder m_decoder;
    std::string m_lastLayer;
    std::string m_parameters;
    std::string m_frozen;
    ValueId m_embedding = noValue;
    std::map<std::int64_t, ValueId> m_masks; ///< by window
    std::map<bool, Angles> m_angles; ///< by whether they are the windows' own
};

} // namespace

Constant computedInFloat32(const Constant& stored)
{
    if (stored.dtype == DType::Float32)
        return stored;
    const auto& shape = stored.shape;
    if (sizeOf(stored.dtype) != 2 || shape.size() != 2 || shape[1] % groupValues != 0)
        return {DType::Float32, shape, [load = stored.load] { return load().converted(DType::Float32); }};
    const auto asBytes = [load = stored.load, shape] {
        return Data(DType::UInt8, {shape[0], 2 * shape[1]}, load().storage());
    };
    return {DType::Float32, shape, {stored.dtype == DType::Float16 ? BlockType::F16 : BlockType::BF16, asBytes}};
}

Model buildDecoder(const Settings& settings, StoredWeights weights, std::vector<std::int64_t> endTokens)
{
    return DecoderBuilder(settings, std::move(weights)).build(std::move(endTokens));
}

} // namespace tensorscope::language
