// The part of Session that holds its model against something else.

#include "core/formats/Files.h"
#include "core/formats/tflite/TfliteFormat.h"
#include "core/graph/Decoder.h"
#include "core/graph/LowBits.h"
#include "core/session/Session.h"
#include "core/tensor/Operations.h"

#include <unordered_map>

namespace tensorscope {
namespace {

bool hasFiniteOutputs(const std::shared_ptr<Program>& program, const Feeds& feeds, const Progress& progress)
{
    Run run(program, feeds);
    run.cancelWhen(progress.isCancelled);
    run.advance([&](LayerId) { return progress.cancelled(); });
    return std::ranges::all_of(program->graph().outputs, [&](ValueId id) {
        const auto output = run.tensor(id);
        return !output || output.container()
            || program->backend().statistics(std::array{output.to(program->backend())}).front().allFinite();
    });
}

/// What language models are compared on if nobody gives them a text: prose, numbers, code and other scripts.
constexpr auto comparedText =
    "The lighthouse keeper climbed the 112 steps each evening, lit the lamp, and wrote the weather in his book. "
    "In the winter of 1921 the supply boat did not come for three weeks, so he fished from the rocks.\n\n"
    "def area(r):\n    return 3.14 * r ** 2\n\nC'est déjà l'été à São Paulo.";

/// A sentence if the two would give a model other ids; empty if not, or if either has no tokenizer.
std::string differenceOfTokenizers(const Model& model, const Model& other, const std::optional<Text>& text)
{
    const auto* ours = takesText(model) ? model.tokenizer->ifReadable() : nullptr;
    const auto* theirs = takesText(other) ? other.tokenizer->ifReadable() : nullptr;
    if (ours == nullptr || theirs == nullptr)
        return {};
    for (const auto& each : {text.value_or(Text()), Text{comparedText}}) {
        const bool isChat = each.isChat && theirs->hasChatTemplate();
        const auto encode = [&](const Tokenizer& tokenizer) {
            return isChat ? tokenizer.encodeChat(each.words) : tokenizer.encode(each.words);
        };
        const auto own = naming(model.name, [&] { return encode(*ours); });
        const auto expected = naming(other.name, [&] { return encode(*theirs); });
        const auto [a, b] = std::ranges::mismatch(own, expected);
        const auto wordsFor = [](const Tokenizer& tokenizer, auto token, const TokenIds& all) {
            return token == all.end() ? "nothing"
                                      : fmt::format("{} (“{}”)", *token, tokenLabel(tokenizer.textOf(*token)));
        };
        if (own != expected)
            return fmt::format(
                "The model has another tokenizer: for token {} of a text it gives {}, and the reference's gives {}.",
                a - own.begin(), wordsFor(*ours, a, own), wordsFor(*theirs, b, expected));
    }
    for (TokenId id = 0; id < std::min(ours->size(), theirs->size()); ++id) {
        if (ours->textOf(id) != theirs->textOf(id))
            return fmt::format("The model has another tokenizer: its token {} is “{}”, and the reference's is “{}”.",
                id, ours->textOf(id), theirs->textOf(id));
    }
    return {};
}

/// An export of a language model takes masks and caches that the model itself may lack.
Feeds withImpliedInputs(Feeds feeds, const Model& model, Backend& backend)
{
    if (const auto input = tokenInputOf(model.graph); feeds.contains(input)) {
        PreparedInputs inputs;
        for (const auto& [id, tensor] : feeds)
            inputs[id].data = tensor.toData();
        addImpliedInputs(model, {}, inputs);
        feeds.merge(upload(inputs, backend));
    }
    return feeds;
}

} // namespace

bool needsInputsOf(const std::filesystem::path& file, const InputChoices& choices, const Graph& graph)
{
    const auto lacksValues = [&](ValueId id) { return !choices.contains(id) || choices.at(id).isRandom(); };
    return extensionOf(file) == ".npz" && std::ranges::any_of(graph.inputs, lacksValues);
}

InputChoices withInputsOfDump(InputChoices choices, const Graph& graph, const std::filesystem::path& dump)
{
    const NpzReader archive(dump);
    const auto has = [&](const std::string& name) { return std::ranges::count(archive.names(), name) > 0; };
    for (const auto id : graph.inputs) {
        if (!choices[id].isRandom())
            continue;
        const auto name = has(graph.value(id).name) || graph.inputs.size() > 1 ? graph.value(id).name : "input";
        if (!has(name))
            fail("{}: it does not hold the inputs that it was made with; add them under their names, or give them with "
                 "--input",
                dump.string());
        choices[id] = {.file = dump, .member = name, .mayMoveChannels = true};
    }
    return choices;
}

std::string Session::chooseFiniteInputs(const Progress& progress)
{
    using Change = Tensor (*)(const Tensor&);
    const std::array<std::pair<const char*, Change>, 3> changes{{{"between 0 and 1",
                                                                     [](const Tensor& x) { return sigmoid(x); }},
        {"above 1", [](const Tensor& x) { return abs(x) + 1; }}, {"near 0", [](const Tensor& x) { return x / 100; }}}};
    const auto inputs = setup().inputs;
    const auto isRandom = [](const auto& entry) {
        return entry.second.choice.isRandom() && !entry.second.isImplied && isFloating(entry.second.data.dtype());
    };
    if (std::ranges::none_of(*inputs, isRandom) || hasFiniteOutputs(program(), m_setup.feeds(), progress))
        return {};
    for (const auto& [words, change] : changes) {
        auto choices = choicesOf(*inputs);
        auto feeds = m_setup.feeds();
        for (const auto& entry : *inputs) {
            if (isRandom(entry)) {
                feeds[entry.first] = change(feeds.at(entry.first));
                choices[entry.first].given = GivenInput{feeds.at(entry.first).toData()};
            }
        }
        if (hasFiniteOutputs(program(), feeds, progress)) {
            setInputs(choices);
            return fmt::format("The random inputs were moved {}, where the model is finite.", words);
        }
    }
    return {};
}

Reference Session::inOnnxRuntime(const Progress& progress)
{
    const auto& graph = model().graph;
    if (!file().onnx || file().onnx != file().source)
        fail("{}: ONNX Runtime runs only ONNX files; convert it, and compare that", model().name);
    // It gets the file itself, unless that is not what is being debugged.
    const WorkFolder folder(model().name);
    auto path = file().source->path();
    if (path.empty() || file().model != m_setup.analysis->model)
        saveModel(path = folder / "model.onnx");
    const auto feeds = m_setup.feeds();
    std::vector<NamedArray> inputs;
    for (const auto& [id, tensor] : feeds) {
        if (std::ranges::count(graph.inputs, id) == 0 || tensor.container())
            fail("{}: ONNX Runtime cannot be given {}", model().name, graph.value(id).name);
        inputs.push_back({graph.value(id).name, tensor.toData()});
    }
    const std::set outputs(graph.outputs.begin(), graph.outputs.end());
    std::vector<std::string> inner;
    std::unordered_map<std::string_view, ValueId> named;
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        named[graph.value(id).name] = id;
        const auto& value = graph.value(id);
        // It cannot hand over values of fewer bits than a byte.
        const auto* lowBits = lowBitTypeOf(value);
        if (value.producer != noLayer && !value.constant && !outputs.contains(id)
            && (lowBits == nullptr || lowBits->bits == 8))
            inner.push_back(value.name);
    }
    Reference reference{m_setup.analysis->model, std::vector<Tensor>(graph.values.size())};
    for (const auto& [name, data] : m_options.platform->runOnnxRuntime(path, inputs, inner, progress)) {
        if (!named.contains(name))
            continue;
        // It gives an 8-bit float's code.
        const auto* lowBits = lowBitTypeOf(graph.value(named.at(name)));
        const bool areCodes = lowBits != nullptr && lowBits->bits == 8 && data.dtype() == DType::UInt8;
        reference.tensors[named.at(name)] =
            Tensor::from(areCodes ? lowBits->unpacked(data.bytes(), data.shape()) : data, m_setup.backend->host());
    }
    for (const auto& [id, tensor] : feeds)
        reference.tensors[id] = tensor;
    return reference;
}

Reference Session::inLiteRt(const Progress& progress)
{
    const auto& graph = model().graph;
    if (file().format != &tfliteFormat())
        fail("{}: LiteRT runs only .tflite files; convert it, and compare that", model().name);
    const WorkFolder folder(model().name);
    auto path = file().source->path();
    if (path.empty() || file().model != m_setup.analysis->model)
        saveModel(path = folder / "model.tflite");
    std::unordered_map<std::string_view, ValueId> named;
    for (ValueId id = 0; id < std::ssize(graph.values); ++id)
        named[graph.value(id).name] = id;
    const auto feeds = m_setup.feeds();
    // LiteRT's loops leave those of their results unwritten that nothing reads.
    const auto isFilled = [&](ValueId id) {
        return graph.value(id).producer != noLayer
            && (!graph.value(id).consumers.empty() || std::ranges::count(graph.outputs, id) > 0);
    };
    std::map<std::string, ValueId> numbered;
    std::vector<NamedArray> inputs;
    for (const auto& [number, name] : tfliteTensorNames(*file().source)) {
        if (const auto found = named.find(name); found != named.end() && feeds.contains(found->second))
            inputs.push_back({number, feeds.at(found->second).toData()});
        else if (found != named.end() && isFilled(found->second))
            numbered[number] = found->second;
    }
    Reference reference{m_setup.analysis->model, std::vector<Tensor>(graph.values.size())};
    for (const auto& [id, tensor] : feeds) {
        if (std::ranges::count(graph.inputs, id) == 0)
            fail("{}: LiteRT cannot be given {}", model().name, graph.value(id).name);
        reference.tensors[id] = tensor;
    }
    for (const auto& [number, data] : m_options.platform->runLiteRt(path, inputs, progress)) {
        if (numbered.contains(number))
            reference.tensors[numbered.at(number)] = Tensor::from(data, m_setup.backend->host());
    }
    return reference;
}

Reference Session::referenceFor(const std::string& against, const OpenOptions& opening, const Progress& progress)
{
    const auto& graph = m_setup.graph();
    const auto backend = m_setup.backend;
    if (extensionOf(against) == ".npz")
        return Reference::ofArrays(against, readNpz(against), backend->host());
    if (against == "onnxruntime")
        return inOnnxRuntime(progress);
    if (against == "litert")
        return inLiteRt(progress);
    if (against == nameOf(backend->precision()))
        fail("the model already runs in {0}, so a comparison with {0} would be with itself", against);
    if (const bool isPrecision = against == "f16" || against == "f32"; isPrecision || isDeviceId(against)) {
        const auto other = isPrecision ? m_options.openDevice(backend->info().id, precisionNamed(against))
                                       : m_options.openDevice(against, backend->precision());
        return Reference::ofRun(
            programFor(m_setup.analysis->model, other), upload(*m_setup.inputs, *other), progress.isCancelled);
    }
    if (extensionOf(against) == ".npy" || m_options.platform->isPicture(against)) {
        auto choices = choicesOf(*m_setup.inputs);
        chooseFile(choices, graph, noValue, against);
        return Reference::ofRun(
            program(), upload(prepareInputs(model(), choices, *m_options.platform), *backend), progress.isCancelled);
    }
    const auto opened = openWithWorkspace({.file = against, .options = opening, .followsWorkspace = false});
    const auto other = opened.edits.model;
    return naming(other->name + " cannot take the same inputs", [&] {
        return Reference::ofRun(programFor(other, backend),
            withImpliedInputs(feedsForOther(graph, m_setup.feeds(), other->graph, *backend), *other, *backend),
            progress.isCancelled);
    });
}

Session::Compared Session::compare(const std::string& against, const ComparisonOptions& options, OpenOptions opening)
{
    if (const auto own = m_setup.inputs ? choicesOf(*m_setup.inputs) : m_choices;
        needsInputsOf(against, own, model().graph))
        setInputs(withInputsOfDump(own, model().graph, against));
    const auto tokens = tokenInputOf(model().graph);
    if (auto own = choicesOf(*setup().inputs); model().decoder && takesText(model()) && own[tokens].isRandom()
        && !own[tokens].shape && model().tokenizer->ifReadable() != nullptr) {
        auto ids = naming(model().name, [&] { return model().tokenizer->get().encode(comparedText); });
        ids.resize(std::min(std::ssize(ids), model().decoder->contextLength));
        if (std::ranges::max(ids) < tableRows(model().graph, tokens)) {
            chooseTokens(own, model().graph, ids);
            setInputs(own);
        }
    }
    const auto remark = extensionOf(against) == ".npz" ? "" : chooseFiniteInputs({options.isCancelled});
    const auto feeds = setup().feeds();
    opening.platform = m_options.platform;
    opening.refusesWeights = opening.refusesWeights.value_or("");
    const auto reference = referenceFor(against, opening, {options.isCancelled});
    auto comparison = tensorscope::compare(program(), feeds, reference, options);
    comparison.inputRemark = remark;
    if (const auto text = m_setup.inputs->contains(tokens) ? m_setup.inputs->at(tokens).choice.text : std::nullopt;
        reference.model->tokenizer != model().tokenizer) {
        if (const auto difference = differenceOfTokenizers(model(), *reference.model, text); !difference.empty())
            comparison.inputDifferences.push_back(difference);
    }
    return {std::move(comparison), reference.model};
}

std::optional<std::vector<Tensor>> Session::unchangedOutputs(const Progress& progress)
{
    if (setup().differsOnlyInChanges(m_unchanged.setup))
        return m_unchanged.tensors;
    const auto& base = m_setup.analysis->unchanged();
    Run run(programFor(base, m_setup.backend), m_setup.feeds());
    run.cancelWhen(progress.isCancelled);
    run.advance([&](LayerId) { return progress.cancelled(); });
    if (progress.cancelled())
        return {};
    m_unchanged = {m_setup};
    for (const auto id : base->graph.outputs)
        m_unchanged.tensors.push_back(run.tensor(id));
    return m_unchanged.tensors;
}

} // namespace tensorscope
