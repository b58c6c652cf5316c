#include "core/formats/pytorch/Checkpoint.h"

#include "core/formats/Files.h"
#include "core/formats/pytorch/Pickle.h"

#include <algorithm>
#include <set>

namespace tensorscope::pytorch {
namespace {

using Object = PickledObject;

constexpr std::size_t deepestObject = 200;
constexpr std::size_t mostTensors = 2'000'000;
constexpr std::size_t longestName = 4096;

/// "torch.FloatStorage" and "torch.float32" are both "float32".
std::string typeNamedBy(std::string_view global)
{
    const std::map<std::string_view, std::string_view> ofStorages{{"Float", "float32"}, {"Double", "float64"},
        {"Half", "float16"}, {"BFloat16", "bfloat16"}, {"Long", "int64"}, {"Int", "int32"}, {"Short", "int16"},
        {"Char", "int8"}, {"Byte", "uint8"}, {"Untyped", "uint8"}, {"Bool", "bool"}, {"QInt8", "int8"},
        {"QUInt8", "uint8"}, {"QInt32", "int32"}, {"ComplexFloat", "complex64"}, {"ComplexDouble", "complex128"}};
    global = global.substr(0, longestName);
    auto name = global.substr(global.rfind('.') + 1);
    name = name.substr(0, name.find("Storage"));
    return std::string(ofStorages.contains(name) ? ofStorages.at(name) : name);
}

Shape integersIn(const Object& sequence)
{
    if (sequence.items.size() > maximumRank)
        fail("one of its tensors has more than {} axes, which is the limit", maximumRank);
    Shape integers;
    for (const auto* item : sequence.items)
        integers.push_back(item->integer);
    return integers;
}

/// As pairs of real numbers along a last axis.
void takeApartIfComplex(StoredTensor& tensor)
{
    if (tensor.type != "complex64" && tensor.type != "complex128")
        return;
    tensor.type = tensor.type == "complex64" ? "float32" : "float64";
    const auto doubled = [](std::int64_t count) { return 2 * std::clamp(count, -maximumElements, maximumElements); };
    std::ranges::transform(tensor.strides, tensor.strides.begin(), doubled);
    tensor.offset = doubled(tensor.offset);
    tensor.shape.push_back(2);
    tensor.strides.push_back(1);
}

class TensorFinder {
public:
    /// Gives the storage that a persistent id stands for: ("storage", type, key, device, size).
    using Storages = std::function<std::shared_ptr<const Storage>(const Object& id)>;

    TensorFinder(Storages storages, bool skipsLists, std::size_t pickledBytes)
        : m_storages(std::move(storages)), m_skipsLists(skipsLists),
          m_visitsLeft(std::min<std::size_t>(1'000'000 + 8 * pickledBytes, 50'000'000))
    {
    }

    std::vector<StoredTensor> tensorsIn(const Object& object, const Object* except = nullptr)
    {
        m_path = {except};
        visit(object, "");
        return std::exchange(m_found, {});
    }

private:
    static std::string within(const std::string& name, std::string_view part)
    {
        return fmt::format("{}{}{}", name, name.empty() ? "" : ".", part.substr(0, longestName)).substr(0, longestName);
    }

    std::optional<StoredTensor> tensorOf(std::string_view function, const Object& given, int depth = 0) const
    {
        if (!function.starts_with("torch._") || function.size() > longestName
            || function.find("._rebuild_") == std::string_view::npos || depth > 4)
            return {};
        if (function.ends_with("from_type") || function.ends_with("from_type_v2"))
            return tensorOf(given[0].text, given[2], depth + 1);
        if (given[0].arguments != nullptr)
            return tensorOf(given[0].called(), *given[0].arguments, depth + 1);
        if (given[0].kind != Object::Kind::Persistent)
            return StoredTensor{.type = std::string(function.substr(function.find("_rebuild_") + 9))};
        const auto& id = given[0][0];
        StoredTensor tensor{.storage = m_storages(id),
            .type = typeNamedBy(function.ends_with("_v3") ? given[6].text : id[1].text),
            .shape = integersIn(given[2]),
            .strides = integersIn(given[3]),
            .offset = given[1].integer};
        takeApartIfComplex(tensor);
        if (function.ends_with("qtensor"))
            tensor.dequantise = dequantiserOf(given[4], depth);
        return tensor;
    }

    /// From (scheme, scale, zero point), or (scheme, scales, zero points, axis).
    std::function<Data(const Data&)> dequantiserOf(const Object& scheme, int depth) const
    {
        const auto numbersOf = [&](const Object& object) -> std::function<std::vector<double>()> {
            const auto tensor =
                object.arguments != nullptr ? tensorOf(object.called(), *object.arguments, depth + 1) : std::nullopt;
            return [tensor, number = object.real + static_cast<double>(object.integer)] {
                const auto constant = tensor ? tensor->asValue().constant : std::nullopt;
                return constant ? constant->load().toDoubles() : std::vector{number};
            };
        };
        return [scalesOf = numbersOf(scheme[1]), zerosOf = numbersOf(scheme[2]), axis = scheme[3].integer](
                   const Data& stored) {
            const auto [scales, zeros] = std::pair(scalesOf(), zerosOf());
            auto values = stored.toDoubles();
            if (scales.empty() || zeros.empty())
                fail("a quantised tensor has no scale");
            const auto run =
                scales.size() > 1 ? contiguousStrides(stored.shape())[resolveAxis(axis, stored.shape().size())] : 1;
            for (std::size_t i = 0; i < values.size(); ++i)
                values[i] = (values[i] - zeros[i / run % zeros.size()]) * scales[i / run % scales.size()];
            return Data::of(values, stored.shape()).converted(DType::Float32);
        };
    }

    /// Objects may share their parts, so a small pickle can describe a tree without end.
    void spend(std::size_t visits)
    {
        if (visits > m_visitsLeft)
            fail("its pickle repeats its objects far more often than a checkpoint does");
        m_visitsLeft -= visits;
    }

    void visit(const Object& object, const std::string& name)
    {
        constexpr std::size_t usualName = 64;
        spend(1 + name.size() / usualName + (object.state != nullptr ? object.state->entries.size() : 0));
        if (m_found.size() > mostTensors)
            fail("it holds more than {} tensors, which is the limit", mostTensors);
        // The old format saves a module's class with its source text, as a persistent id.
        if (object.kind < Object::Kind::Sequence || object.kind == Object::Kind::Persistent
            || std::ranges::count(m_path, &object) > 0)
            return;
        if (auto tensor = object.arguments != nullptr ? tensorOf(object.called(), *object.arguments) : std::nullopt) {
            tensor->name = name.empty() ? "tensor" : name;
            m_found.push_back(std::move(*tensor));
            return;
        }
        if (m_path.size() > deepestObject)
            fail("its objects lie more than {} deep in each other, which is the limit", deepestObject);
        m_path.push_back(&object);
        if (object.state != nullptr && object.state->at("_modules").kind != Object::Kind::None)
            visitModule(*object.state, name);
        else
            visitContents(object, name);
        m_path.pop_back();
    }

    void visitContents(const Object& object, const std::string& name)
    {
        for (const auto& [key, value] : object.entries)
            visit(*value, within(name, key->kind == Object::Kind::Text ? key->text : std::to_string(key->integer)));
        for (std::size_t i = 0; i < object.items.size() && !m_skipsLists; ++i)
            visit(object[i], object[i].kind < Object::Kind::Sequence ? "" : within(name, std::to_string(i)));
        // Python 2 gave an OrderedDict its pairs as an argument.
        if (object.called() == "collections.OrderedDict" && object.arguments != nullptr) {
            for (const auto* pair : (*object.arguments)[0].items)
                visit((*pair)[1], within(name, (*pair)[0].text));
        }
        if (object.state != nullptr)
            visit(*object.state, name);
    }

    /// What a module's state_dict would list.
    void visitModule(const Object& attributes, const std::string& name)
    {
        const auto& passing = attributes.at("_non_persistent_buffers_set");
        std::set<std::string_view> unsaved;
        for (const auto* item : passing.arguments != nullptr ? (*passing.arguments)[0].items : passing.items) {
            spend(1);
            unsaved.insert(std::string_view(item->text).substr(0, longestName));
        }
        spend(attributes.at("_buffers").entries.size());
        visit(attributes.at("_parameters"), name);
        for (const auto& [key, buffer] : attributes.at("_buffers").entries) {
            if (!unsaved.contains(key->text))
                visit(*buffer, within(name, key->text));
        }
        visit(attributes.at("_modules"), name);
    }

    Storages m_storages;
    bool m_skipsLists;
    std::size_t m_visitsLeft;
    std::vector<const Object*> m_path;
    std::vector<StoredTensor> m_found;
};

Checkpoint sortedOut(const Object& root, TensorFinder finder)
{
    // Where training scripts put the model, among the optimiser's state and their own.
    for (const auto* key :
        {"state_dict", "model_state_dict", "model_state", "model", "net", "module", "params", "ema"}) {
        auto state = finder.tensorsIn(root.at(key));
        if (state.empty() || state.front().name == "tensor")
            continue;
        std::set<std::string> taken;
        for (const auto& tensor : state)
            taken.insert(tensor.name);
        auto others = finder.tensorsIn(root, &root.at(key));
        std::erase_if(others, [&](const StoredTensor& tensor) { return taken.contains(tensor.name); });
        return {std::move(state), std::move(others)};
    }
    return {finder.tensorsIn(root)};
}

Checkpoint readZipped(const std::shared_ptr<const Source>& source)
{
    const auto archive = std::make_shared<const Archive>(source, "data.pkl");
    expectLittleEndian(*archive);
    const auto bytes = archive->whole("data.pkl");
    Unpickler pickles(asText(bytes));
    const auto storageOf = [&](const Object& id) {
        const auto member = "data/" + id[2].text;
        return std::make_shared<const Storage>(Storage{archive, member, {}, 0, archive->sizeOf(member)});
    };
    // TorchScript's modules repeat their weights in lists.
    auto checkpoint = sortedOut(pickles.load(), {storageOf, archive->has("constants.pkl"), bytes.size()});
    checkpoint.archive = archive;
    return checkpoint;
}

/// Three pickles about the format, the object, and the keys of its storages. Each of those follows, after its length.
Checkpoint readUnzipped(const std::shared_ptr<const Source>& source, std::string_view bytes)
{
    Unpickler pickles(bytes);
    for (int skipped = 0; skipped < 3; ++skipped)
        pickles.load();
    const auto& root = pickles.load();
    const auto& keys = pickles.load();
    std::map<std::string, std::size_t> widths;
    for (const auto& object : pickles.objects()) {
        const auto& id = object[0];
        if (object.kind != Object::Kind::Persistent || id[0].text != "storage")
            continue;
        if (id[5].kind != Object::Kind::None)
            throw Unsupported("it has views of storages, which PyTorch last wrote before version 0.4");
        const auto type = typeNamedBy(id[1].text);
        widths[id[2].text] = type == "complex128" ? 16 : sizeOf(dtypeNamed(type).value_or(DType::Float64));
    }
    std::map<std::string, std::shared_ptr<const Storage>> storages;
    auto position = pickles.position();
    for (const auto* key : keys.items) {
        std::uint64_t count = bytes.size();
        if (bytes.size() - position >= sizeof count)
            std::memcpy(&count, bytes.data() + std::exchange(position, position + sizeof count), sizeof count);
        const auto size = std::min<std::uint64_t>(count, bytes.size()) * widths[key->text];
        if (size > bytes.size() - position)
            fail("this PyTorch file is cut short; download or save it again");
        storages[key->text] = std::make_shared<const Storage>(Storage{{}, {}, source, position, size});
        position += size;
    }
    return sortedOut(root, {[&](const Object& id) { return storages[id[2].text]; }, false, pickles.position()});
}

} // namespace

Checkpoint readCheckpoint(const std::shared_ptr<const Source>& source)
{
    if (source->start(2) == "PK")
        return readZipped(source);
    Checkpoint checkpoint;
    source->view([&](std::string_view bytes) { checkpoint = readUnzipped(source, bytes); });
    return checkpoint;
}

} // namespace tensorscope::pytorch
