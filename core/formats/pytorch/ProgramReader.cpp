#include "core/formats/Files.h"
#include "core/formats/Text.h"
#include "core/formats/pytorch/ExportedProgram.h"
#include "core/formats/pytorch/NodeArguments.h"
#include "core/formats/pytorch/NodeReader.h"

namespace tensorscope::pytorch {
namespace {

constexpr int oldestSchema = 7;
constexpr int newestSchema = 8;

/// "L['batch']['ids'][0].size()" as "batch_ids_0.size()".
std::string withInputNames(std::string guard)
{
    for (auto start = guard.find("L["); start != std::string::npos; start = guard.find("L[", start)) {
        const auto length = guard.find(".size()", start) - start;
        auto name = lowerCased(guard.substr(start + 2, length - 2));
        std::erase_if(name, [](char c) { return c == ']' || c == '\''; });
        std::ranges::replace_if(name, [](char c) { return c == '[' || c == '.'; }, '_');
        guard.replace(start, length, name);
    }
    return guard;
}

class ProgramReader {
public:
    explicit ProgramReader(const ProgramFiles& files)
        : m_files(files), m_program(files.program()), m_notes(files.jsonIn(notesMember)),
          m_module(m_program.at("graph_module")), m_origins(memberOf(m_notes, "sources")),
          m_version(memberOr(m_program.at("opset_version"), "aten", 1)), m_nodes(m_origins, m_version),
          m_frame{m_module.at("graph")}
    {
        for (const auto* list : {&files.weights(), &files.constants()}) {
            for (const auto& tensor : *list)
                m_stored[tensor.name] = &tensor;
        }
    }

    Model read()
    {
        if (const auto schema = memberOr(m_program.at("schema_version"), "major", 0);
            schema < oldestSchema || schema > newestSchema) {
            throw Unsupported(
                fmt::format("its schema is version {}, and only {} to {} can be read; export it again with "
                            "another PyTorch",
                    schema, oldestSchema, newestSchema));
        }
        const auto& signature = m_module.at("signature");
        for (const auto& spec : signature.at("input_specs"))
            readInput(spec);
        m_nodes.readNodes(m_frame);
        for (const auto& spec : signature.at("output_specs"))
            readOutput(spec);
        m_model.graph = m_nodes.finish();
        m_model.graph.loss = m_loss;
        for (const auto id : m_model.graph.inputs)
            addRanges(m_model.graph.values[id]);
        describe();
        for (const auto& guard : memberOf(m_program, "guards_code")) {
            // The others are about arguments that are part of the graph.
            if (const auto text = guard.get<std::string>(); text.find(".size()") != std::string::npos)
                m_model.metadata[guardsKey] += withInputNames(text) + '\n';
        }
        return std::move(m_model);
    }

private:
    void readInput(const Json& spec)
    {
        if (spec.contains("user_input")) {
            // A number or None that was passed is part of the graph.
            if (const auto& argument = spec.at("user_input").at("arg"); nameIn(argument) != nullptr)
                m_nodes.addInput(m_frame, argument);
        }
        for (const std::string kind : {"parameter", "buffer", "tensor_constant", "custom_obj"}) {
            if (const auto& entry = memberOf(spec, kind); !entry.is_null()) {
                const auto placeholder = entry.at("arg").at("name").get<std::string>();
                m_frame.waiting[placeholder] = [this, kind, placeholder, &entry] {
                    return stored(entry.at(kind + "_name").get<std::string>(), placeholder, kind == "parameter",
                        kind != "parameter" && !entry.value("persistent", false));
                };
            }
        }
    }

    /// Tied weights are one value, under the name by which the graph reads it first.
    Aliases::Id stored(const std::string& name, const std::string& placeholder, bool isParameter, bool isLiteral)
    {
        if (!m_stored.contains(name))
            fail("it lacks the values of {}; download or save it again", name);
        const auto& tensor = *m_stored.at(name);
        const auto place = std::tuple(tensor.storage ? tensor.storage->archive.get() : nullptr,
            tensor.storage && elementCount(tensor.shape) > 0 ? tensor.storage->member : name, tensor.offset,
            tensor.shape, tensor.strides);
        if (const auto tied = m_places.find(place); tied != m_places.end())
            return tied->second;
        if (isParameter) {
            m_model.metadata[parametersKey] += name + '\n';
            if (const auto& meta = memberOf(m_frame.graph.at("tensor_values"), placeholder);
                meta.is_object() && !meta.value("requires_grad", true))
                m_model.metadata[frozenKey] += name + '\n';
        }
        return m_places[place] = m_nodes.addValue(tensor.asValue(), isLiteral);
    }

    void readOutput(const Json& spec)
    {
        if (spec.contains("user_output"))
            m_nodes.addOutput(m_frame, spec.at("user_output").at("arg"));
        if (spec.contains("loss_output"))
            m_loss = m_nodes.addOutput(
                m_frame, {{"as_tensor", {{"name", spec.at("loss_output").at("arg").at("name").get<std::string>()}}}});
    }

    /// PyTorch takes 0 and 1 too where it says that a size is at least 2.
    void addRanges(Value& input) const
    {
        const auto& sizes = memberOf(memberOf(m_frame.graph.at("tensor_values"), input.name), "sizes");
        for (std::size_t axis = 0; input.shape && axis < std::min(sizes.size(), input.shape->size()); ++axis) {
            const auto& limits = memberOf(memberOf(m_program, "range_constraints"), (*input.shape)[axis].name);
            const auto limit = [&](const char* key, std::int64_t usual) {
                return memberOf(limits, key).is_number_integer() ? limits.at(key).get<std::int64_t>() : usual;
            };
            input.ranges.push_back({limit("min_val", 0) > 2 ? limit("min_val", 0) : 0, limit("max_val", INT64_MAX),
                exampleOf(sizes[axis])});
        }
    }

    void describe()
    {
        const auto version = m_program.value("torch_version", "");
        m_model.producer = "PyTorch" + (version.empty() ? "" : ' ' + version);
        m_model.vocabularies["aten"] = m_version;
        m_model.metadata.try_emplace(parametersKey);
        if (m_files.archive().has(labelsMember))
            m_model.metadata["labels"] = decodeText(m_files.archive().whole(labelsMember));
        for (const auto id : m_nodes.overwritten()) {
            if (const auto& value = m_model.graph.value(id);
                value.constant && isFloating(value.constant->dtype) && value.producer == noLayer)
                m_model.metadata[lostInTrainingKey] =
                    fmt::format("the change to {} from one step to the next", value.name);
        }
        for (const auto& [note, key] : {std::pair("caveat", caveatKey), {"lost_in_training", lostInTrainingKey},
                 {"torchscript", torchScriptKey}}) {
            if (const auto& text = memberOf(m_notes, note); text.is_string())
                m_model.metadata[key] = text.get<std::string>();
        }
    }

    const ProgramFiles& m_files;
    Json m_program;
    Json m_notes;
    const Json& m_module;
    Origins m_origins;
    int m_version;
    NodeReader m_nodes;
    NodeReader::Frame m_frame;
    std::map<std::string, const StoredTensor*> m_stored;
    std::map<std::tuple<const Archive*, std::string, std::int64_t, Shape, Strides>, Aliases::Id> m_places;
    Model m_model;
    ValueId m_loss = noValue;
};

std::shared_ptr<const Answers> answersIn(const ProgramFiles& files, const std::string& framework)
{
    const auto json = files.jsonIn(answersMember);
    if (json.is_null())
        return nullptr;
    const auto tableOf = [&](const char* key) {
        std::map<std::string, Constant> table;
        for (const auto& tensor : files.tensorsListed(json.at(key), "data/answers/")) {
            if (const auto constant = tensor.asValue().constant)
                table[tensor.name] = *constant;
        }
        return table;
    };
    return std::make_shared<const Answers>(Answers{
        framework, tableOf("inputs"), tableOf("values"), tableOf("gradients"), json.value("rounds_products", false)});
}

} // namespace

Model readProgram(ModelFile& file)
{
    return naming(file.source->name(), [&] {
        try {
            const ProgramFiles files(file.program);
            auto model = ProgramReader(files).read();
            model.name = file.source->fileName();
            file.answers = answersIn(files, model.producer);
            return model;
        } catch (const Json::exception& error) {
            const std::string_view cause = error.what();
            fail("its graph is damaged ({:.100}); download or save it again", cause.substr(cause.find("] ") + 2));
        }
    });
}

} // namespace tensorscope::pytorch
