#include "core/formats/Profile.h"

#include "core/formats/Files.h"
#include "core/formats/Text.h"
#include "core/formats/pytorch/Targets.h"
#include "core/operators/Registry.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

namespace tensorscope {
namespace {

/// A span of a Chrome trace, in microseconds.
struct Event {
    std::string name;
    std::string category;
    double start = 0;
    double duration = 0;
    std::string thread;
    std::int64_t link = -1; ///< which joins a GPU's kernel to the operator that launched it
};

std::vector<Event> eventsIn(const std::filesystem::path& file)
{
    const auto json = nlohmann::json::parse(decodeText(readFile(file)), nullptr, false);
    const auto& list = json.is_object() && json.contains("traceEvents") ? json.at("traceEvents") : json;
    if (!list.is_array())
        fail("{}: it is no trace in JSON; save one with ONNX Runtime's enable_profiling or PyTorch's "
             "export_chrome_trace, and unpack it if it is compressed",
            file.string());
    std::vector<Event> events;
    for (const auto& each : list) {
        const auto has = [&](const char* key, auto test) {
            return each.is_object() && each.contains(key) && (each.at(key).*test)();
        };
        if (!has("name", &nlohmann::json::is_string) || !has("cat", &nlohmann::json::is_string)
            || !has("dur", &nlohmann::json::is_number) || !has("ts", &nlohmann::json::is_number))
            continue;
        auto& event = events.emplace_back(Event{each.at("name"), each.at("cat"), each.at("ts"), each.at("dur"),
            has("tid", &nlohmann::json::is_number) ? each.at("tid").dump() : ""});
        if (has("args", &nlohmann::json::is_object) && each.at("args").contains("External id")
            && each.at("args").at("External id").is_number_integer())
            event.link = each.at("args").at("External id");
    }
    return events;
}

double medianOf(std::vector<double> numbers)
{
    std::ranges::sort(numbers);
    return (numbers[(numbers.size() - 1) / 2] + numbers[numbers.size() / 2]) / 2;
}

/// By its nodes' names, which its optimiser lengthens, or replaces with that of a result.
void placeOnnxRuntimes(const std::vector<Event>& events, const Graph& graph, ForeignProfile& profile, double& total)
{
    constexpr std::string_view ending = "_kernel_time";
    std::map<std::string, std::vector<double>> runs;
    for (const auto& event : events) {
        if (event.category == "Node" && event.name.ends_with(ending))
            runs[event.name.substr(0, event.name.size() - ending.size())].push_back(event.duration / 1000);
    }
    std::unordered_map<std::string_view, LayerId> layers;
    for (const auto& value : graph.values) {
        if (value.producer != noLayer)
            layers[value.name] = value.producer;
    }
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id)
        layers[graph.layer(id).name] = id;
    for (const auto& [name, times] : runs) {
        auto stem = std::string_view(name).substr(name.starts_with("fused ") ? 6 : 0);
        while (!stem.empty() && !layers.contains(stem))
            stem = stem.substr(0, std::min(stem.find_last_of("_/"), stem.size()) % stem.size());
        total += medianOf(times);
        if (stem.empty())
            continue;
        // A convolution that has taken in its activation is called after that one's result.
        auto id = layers.at(stem);
        if (const auto reads = graph.layer(id).reads();
            name.ends_with("_nchwc") && traitsOf(graph.layer(id)).activation != Activation::None && !reads.empty()) {
            const auto earlier = graph.value(reads.front()).producer;
            id = earlier != noLayer && traitsOf(graph.layer(earlier)).kind == OpKind::Convolution ? earlier : id;
        }
        profile.milliseconds[id] += medianOf(times);
    }
}

/// The operators that the model's own code called, each with the time of its kernels if it has any on a GPU.
std::vector<Event> outermostOperators(std::vector<Event> events)
{
    std::map<std::int64_t, double> kernels;
    for (const auto& event : events) {
        if (event.category == "kernel")
            kernels[event.link] += event.duration;
    }
    std::erase_if(events,
        [](const Event& event) { return event.category != "cpu_op" || event.name.starts_with("Torch-Compiled"); });
    std::ranges::stable_sort(events, {},
        [](const Event& event) { return std::tuple(std::string_view(event.thread), event.start, -event.duration); });
    std::vector<Event> outermost;
    double end = 0;
    for (const auto& event : events) {
        if (outermost.empty() || event.thread != outermost.back().thread || event.start >= end) {
            end = event.start + event.duration;
            outermost.push_back(event);
            outermost.back().duration = kernels.empty() ? event.duration : 0;
        }
        outermost.back().duration += kernels.contains(event.link) ? kernels.at(event.link) : 0;
    }
    return outermost;
}

/// What a layer and a call of PyTorch's must have in common to be each other: the operator, or else the kind of work.
std::string workOf(const Layer& layer, bool isOfPyTorch)
{
    const auto traits = traitsOf(layer);
    if (isOfPyTorch && traits.kind != OpKind::Convolution)
        return layer.op;
    const bool isLandmark = traits.isAnyOf({OpKind::Convolution, OpKind::MatrixProduct, OpKind::Normalisation,
        OpKind::Pooling, OpKind::Softmax, OpKind::Attention, OpKind::Recurrence});
    return isLandmark ? std::to_string(static_cast<int>(traits.kind)) : lowerCased(layer.op);
}

/// Its trace has no names, so the nth call of an operator is the nth such layer, where their numbers fit.
void placePyTorchs(const std::vector<Event>& events, const Graph& graph, ForeignProfile& profile, double& total)
{
    const bool isOfPyTorch = std::ranges::count(graph.layers, "aten", &Layer::vocabulary) > 0;
    std::map<std::string, std::vector<LayerId>> layers;
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        if (!graph.layer(id).isConstant)
            layers[workOf(graph.layer(id), isOfPyTorch)].push_back(id);
    }
    std::map<std::string, std::vector<double>> calls;
    for (const auto& event : outermostOperators(events)) {
        const auto target = pytorch::Target::named("torch.ops." + replaced(event.name, "::", "."));
        calls[workOf({.vocabulary = target.vocabulary, .op = target.op, .version = 10}, isOfPyTorch)].push_back(
            event.duration / 1000);
    }
    // The number of runs is the one that explains the most time.
    std::map<std::size_t, double> explained;
    for (const auto& [work, times] : calls) {
        if (layers.contains(work) && times.size() % layers.at(work).size() == 0)
            explained[times.size() / layers.at(work).size()] += std::reduce(times.begin(), times.end());
    }
    const auto runs = explained.empty()
        ? 1
        : std::ranges::max_element(explained, {}, [](const auto& entry) { return entry.second; })->first;
    for (const auto& [work, times] : calls) {
        const auto& own = layers[work];
        if (times.size() != runs * own.size()) {
            total += std::reduce(times.begin(), times.end()) / static_cast<double>(runs);
            continue;
        }
        for (std::size_t i = 0; i < own.size(); ++i) {
            std::vector<double> ofLayer;
            for (auto call = i; call < times.size(); call += own.size())
                ofLayer.push_back(times[call]);
            total += profile.milliseconds[own[i]] = medianOf(ofLayer);
        }
    }
}

std::vector<ProfileSum> sumsBy(const Graph& graph, const std::function<std::vector<std::string>(const Layer&)>& namesOf)
{
    std::vector<ProfileSum> sums;
    std::unordered_map<std::string, std::size_t> places;
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        for (const auto& name : graph.layer(id).isConstant ? std::vector<std::string>() : namesOf(graph.layer(id))) {
            const auto [place, isNew] = places.try_emplace(name, sums.size());
            if (isNew)
                sums.push_back({name});
            sums[place->second].layers.push_back(id);
        }
    }
    return sums;
}

} // namespace

std::string ForeignProfile::summary() const
{
    const auto placed = std::reduce(milliseconds.begin(), milliseconds.end());
    return fmt::format("{:.3g} ms", placed)
        + (unplaced < 0.005 ? "" : fmt::format(", and {:.3g} ms in no layer here", placed * unplaced / (1 - unplaced)));
}

ForeignProfile readProfile(const std::filesystem::path& file, const Graph& graph)
{
    const auto events = eventsIn(file);
    const bool isPyTorchs = std::ranges::count(events, "cpu_op", &Event::category) > 0;
    ForeignProfile profile{isPyTorchs ? "PyTorch" : "ONNX Runtime", std::vector<double>(graph.layers.size())};
    double total = 0;
    (isPyTorchs ? placePyTorchs : placeOnnxRuntimes)(events, graph, profile, total);
    const auto placed = std::reduce(profile.milliseconds.begin(), profile.milliseconds.end());
    if (!(placed > 0))
        fail("{}: it has no times for this model's layers; it must be a profile of the same model, from ONNX Runtime "
             "or PyTorch",
            file.string());
    profile.unplaced = std::max(1 - placed / total, 0.0);
    return profile;
}

std::vector<ProfileSum> sumsByModule(const Graph& graph)
{
    // A list of modules that hold others is a stack of blocks. In any other, the numbers tell one layer from another.
    std::set<std::string> stacks;
    for (const auto& layer : graph.layers) {
        for (std::size_t depth = 0; depth + 1 < layer.scope.size(); ++depth) {
            if (spelledNumber<int>(layer.scope[depth]))
                stacks.insert(fmt::format("{}", fmt::join(std::span(layer.scope).first(depth), ".")));
        }
    }
    return sumsBy(graph, [&](const Layer& layer) {
        std::vector<std::string> paths;
        std::string path;
        for (std::size_t depth = 0; const auto& part : layer.scope) {
            const auto outer = std::span(layer.scope).first(depth++);
            const bool isBlock = spelledNumber<int>(part) && stacks.contains(fmt::format("{}", fmt::join(outer, ".")));
            path += (path.empty() ? "" : ".") + (isBlock ? "*" : part);
            if (!isBlock)
                paths.push_back(path);
        }
        return paths;
    });
}

std::vector<ProfileSum> sumsByOperator(const Graph& graph)
{
    return sumsBy(graph, [](const Layer& layer) { return std::vector{layer.op}; });
}

} // namespace tensorscope
