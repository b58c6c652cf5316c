#include "core/formats/pytorch/ProgramFiles.h"

#include "core/formats/Files.h"
#include "core/formats/pytorch/Checkpoint.h"

namespace tensorscope::pytorch {

ProgramFiles::ProgramFiles(const std::shared_ptr<const Source>& source)
{
    constexpr auto oldProgram = "serialized_exported_program.json";
    const bool isOld = ArchiveListing(*source).has(oldProgram);
    m_archive = std::make_shared<const Archive>(source, isOld ? oldProgram : "archive_format");
    expectLittleEndian(*m_archive);
    for (const auto& [name, size] : m_archive->members()) {
        if (name == "models/model.json"
            || (m_program.empty() && name.starts_with("models/") && name.ends_with(".json")))
            m_program = name;
    }
    if (m_program.empty() && !isOld)
        fail("it holds no exported program, as a package of AOTInductor does not; save one with torch.export.save");
    m_program = isOld ? oldProgram : m_program;
    m_weights = tensorsOfKind("weights", "serialized_state_dict");
    m_constants = tensorsOfKind("constants", "serialized_constants");
}

Json ProgramFiles::jsonIn(const std::string& member) const
{
    if (!m_archive->has(member))
        return {};
    const auto bytes = m_archive->whole(member);
    return naming(member, [&] { return parseJson(asText(bytes)); });
}

std::vector<StoredTensor> ProgramFiles::pickledIn(const std::string& member) const
{
    if (m_archive->sizeOf(member) == 0)
        return {};
    auto checkpoint =
        readCheckpoint(std::make_shared<const Source>(m_archive->whole(member), m_archive->source().name()));
    m_inner[member] = checkpoint.archive;
    return std::move(checkpoint.state);
}

std::vector<StoredTensor> ProgramFiles::tensorsOfKind(const std::string& kind, const std::string& oldMember)
{
    const auto folder = "data/" + kind + '/';
    const auto model = std::filesystem::path(m_program).stem().string();
    for (const auto& pickled : {folder + model + ".pt", oldMember + ".pt", oldMember + ".json"}) {
        if (m_archive->has(pickled))
            return pickledIn(pickled);
    }
    return tensorsListed(memberOf(jsonIn(fmt::format("{}{}_{}_config.json", folder, model, kind)), "config"), folder);
}

std::vector<StoredTensor> ProgramFiles::tensorsListed(const Json& table, const std::string& folder) const
{
    std::vector<StoredTensor> tensors;
    for (const auto& [name, payload] : table.items()) {
        const auto member = folder + payload.at("path_name").get<std::string>();
        const auto& meta = memberOf(payload, "tensor_meta");
        if (payload.value("use_pickle", false)) {
            tensors.push_back({.name = name, .type = meta.is_null() ? "a Python object" : "a subclass of Tensor"});
            continue;
        }
        const auto size = m_archive->sizeOf(member);
        const auto shape = examplesOf(meta.at("sizes"));
        // A model that was exported with fake tensors has no values.
        const bool hasValues = size > 0 || elementCount(shape) == 0;
        tensors.push_back(
            {name, hasValues ? std::make_shared<const Storage>(Storage{m_archive, member, {}, 0, size}) : nullptr,
                typeNumbered(meta.at("dtype")), shape, examplesOf(meta.at("strides")),
                exampleOf(meta.at("storage_offset"))});
    }
    return tensors;
}

std::string typeNumbered(const Json& number)
{
    const std::map<int, const char*> names{{1, "uint8"}, {2, "int8"}, {3, "int16"}, {4, "int32"}, {5, "int64"},
        {6, "float16"}, {7, "float32"}, {8, "float64"}, {9, "complex32"}, {10, "complex64"}, {11, "complex128"},
        {12, "bool"}, {13, "bfloat16"}, {28, "uint16"}, {29, "float8_e4m3fn"}, {30, "float8_e5m2"},
        {31, "float8_e4m3fnuz"}, {32, "float8_e5m2fnuz"}, {33, "float8_e8m0fnu"}, {34, "uint32"}, {35, "uint64"}};
    const auto found = names.find(valueOf<int>(number));
    return found != names.end() ? found->second : fmt::format("number {}", number.get<int>());
}

std::int64_t exampleOf(const Json& symbolic)
{
    const auto& expression = memberOf(symbolic, "as_expr");
    const auto& number = memberOf(expression.is_null() ? symbolic : memberOf(expression, "hint"), "as_int");
    return number.is_number_integer() ? number.get<std::int64_t>() : -1;
}

Shape examplesOf(const Json& list)
{
    Shape numbers;
    for (const auto& each : list)
        numbers.push_back(exampleOf(each));
    return numbers;
}

} // namespace tensorscope::pytorch
