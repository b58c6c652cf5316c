#include "core/diagnose/RecordedCase.h"

#include "core/debug/Run.h"
#include "core/formats/onnx/ContainerFile.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/graph/Containers.h"
#include "core/tensor/Sequences.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tensorscope {
namespace {

std::set<std::filesystem::path> dataSetsIn(const std::filesystem::path& folder)
{
    std::set<std::filesystem::path> sets;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
        if (entry.is_directory(ignored) && entry.path().filename().string().starts_with("test_data_set_"))
            sets.insert(entry.path());
    }
    return sets;
}

void expectRecordedValues(std::string_view name, const Data& got, const Data& wanted, const Tolerance& tolerance)
{
    const auto dtype = wanted.dtype();
    if (got.dtype() != dtype || got.shape() != wanted.shape()) {
        fail("{} is {} {}, not {} {}", name, nameOf(got.dtype()), shapeText(got.shape()), nameOf(dtype),
            shapeText(wanted.shape()));
    }
    // A half may always be two roundings off.
    const auto relative = std::max(tolerance.relative,
        dtype == DType::BFloat16      ? 0x1p-6
            : dtype == DType::Float16 ? 0x1p-9
                                      : 0);
    const auto ours = got.toDoubles();
    const auto theirs = wanted.toDoubles();
    const auto agrees = [&](std::size_t i) {
        if (!isFloating(dtype)) {
            const auto bytes = [&](const Data& data) { return data.bytes().subspan(i * sizeOf(dtype), sizeOf(dtype)); };
            return std::ranges::equal(bytes(got), bytes(wanted));
        }
        if (!std::isfinite(theirs[i]))
            return ours[i] == theirs[i] || (std::isnan(ours[i]) && std::isnan(theirs[i]));
        return std::abs(ours[i] - theirs[i]) <= tolerance.absolute + relative * std::abs(theirs[i]);
    };
    std::size_t wrong = 0;
    std::size_t first = 0;
    for (std::size_t i = 0; i < ours.size(); ++i) {
        if (!agrees(i) && wrong++ == 0)
            first = i;
    }
    if (wrong > 0) {
        fail("{}[{}] is {:.7g}, not {:.7g} ({} of {} differ)", name,
            fmt::join(indexOf(static_cast<std::int64_t>(first), got.shape()), ","), ours[first], theirs[first], wrong,
            ours.size());
    }
}

Tensor recordedTensor(const std::filesystem::path& file, const Value& value, Backend& backend)
{
    const auto arrays = readOnnxTensors(file, value);
    if (!arrays)
        return emptyOptional(backend);
    std::vector<Tensor> items;
    for (const auto& data : *arrays)
        items.push_back(Tensor::from(data, backend));
    return isSequence(value) ? sequenceOf(items, *value.dtype, backend) : items.front();
}

void expectRecordedItems(const Value& value, const Tensor& got, const Tensor& wanted, const Tolerance& tolerance)
{
    if (!got.container() || isEmptyOptional(got) != isEmptyOptional(wanted)
        || got.container()->items != wanted.container()->items)
        fail("{} has other items than were recorded", value.name);
    if (!isEmptyOptional(got))
        expectRecordedValues(value.name, got.toData(), wanted.toData(), tolerance);
}

void checkDataSet(const std::filesystem::path& set, const std::shared_ptr<Program>& program, const Tolerance& tolerance)
{
    const auto& graph = program->graph();
    const auto fileOf = [&](std::string_view kind, std::size_t index) {
        return set / fmt::format("{}_{}.pb", kind, index);
    };
    Feeds feeds;
    for (std::size_t i = 0; i < graph.inputs.size(); ++i)
        feeds[graph.inputs[i]] = recordedTensor(fileOf("input", i), graph.value(graph.inputs[i]), program->backend());
    Run run(program, feeds);
    run.advance();
    if (const auto& failures = run.record().failures;
        !failures.empty() && failures[0].kind == Failure::Kind::Unsupported)
        throw Unsupported(failures[0].message);
    const auto outputs = run.outputs();
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        const auto& value = graph.value(graph.outputs[i]);
        const auto wanted = recordedTensor(fileOf("output", i), value, program->backend().host());
        if (wanted.container())
            expectRecordedItems(value, run.tensor(graph.outputs[i]), wanted, tolerance);
        else
            expectRecordedValues(value.name, outputs[i], wanted.toData(), tolerance);
    }
    if (const auto extra = fileOf("output", outputs.size()); std::filesystem::exists(extra))
        fail("the model has no output for {}", extra.filename().string());
}

} // namespace

std::set<std::filesystem::path> findRecordedCases(const std::filesystem::path& root)
{
    namespace fs = std::filesystem;
    if (std::error_code ignored; !fs::is_directory(root, ignored))
        fail("{}: there is no such folder", root.string());
    std::set<fs::path> folders;
    for (const auto& entry : fs::recursive_directory_iterator(root, fs::directory_options::skip_permission_denied)) {
        const auto folder = entry.path().parent_path();
        if (entry.path().filename() == "model.onnx" && !dataSetsIn(folder).empty())
            folders.insert(folder.lexically_normal());
    }
    if (folders.empty())
        fail("{}: no folder there has a model.onnx and a test_data_set_*", root.string());
    return folders;
}

CaseVerdict checkRecordedCase(const std::filesystem::path& folder, const std::shared_ptr<const Registry>& registry,
    const std::shared_ptr<Backend>& backend, const Tolerance& tolerance)
{
    std::string where;
    try {
        const auto model = std::make_shared<const Model>(readOnnx(folder / "model.onnx"));
        const auto& graph = model->graph;
        for (const auto* ends : {&graph.inputs, &graph.outputs}) {
            for (const auto id : *ends) {
                if (const auto& value = graph.value(id); !value.foreignType.empty() && !value.dtype)
                    throw Unsupported(fmt::format("{} is of type {}", value.name, value.foreignType));
            }
        }
        const auto program = std::make_shared<Program>(model, registry, backend);
        for (const auto& set : dataSetsIn(folder)) {
            where = set.filename().string() + ": ";
            checkDataSet(set, program, tolerance);
        }
        return {};
    } catch (const Unsupported& error) {
        return {CaseVerdict::Result::Unsupported, error.what()};
    } catch (const Error& error) {
        return {CaseVerdict::Result::Failed, where + error.what()};
    }
}

} // namespace tensorscope
