#pragma once

#include "core/formats/tfjs/Assembly.h"
#include "core/formats/tfjs/KerasWeights.h"

namespace tensorscope::tfjs {

/// A value by its name, and the mask that goes with it, if any.
struct Signal {
    std::string value;
    std::string mask;
};
using Signals = std::vector<Signal>;

/// One use of a layer.
struct LayerUse {
    Signals arguments;
    std::map<std::string, Signals> named;
    Attributes options; ///< they overrule its configuration
    std::int64_t outputsRead = 1;
    /// Keras 3 hands the mask of its input on, but does not give it to a recurrence that has initial states.
    bool heedsMask = true;
    /// In a Functional model: the call as it is written, and what a tensor in it stands for.
    const Json* node = nullptr;
    std::function<Signal(const KerasTensor&)> signalOf;
};

/// Whether it is a function that was applied between layers, and not itself a layer.
bool isOperation(const Json& layer, const Json* node, int version);

/// The graph that is being built, and the place in it.
struct KerasSite {
    GraphBuilder* builder = nullptr;
    KerasPlace place;
    std::vector<std::string> scope;
    std::size_t depth = 0;
    Attributes inherited; ///< what the models around it set for all their layers
};

/// Turns Keras's layers into a graph's: KerasLayers.cpp does single ones, KerasOperations.cpp the functions between
/// them, and LayersModel.cpp whole models.
class KerasReader {
public:
    KerasReader(
        const Json& model, const std::vector<Value>& weights, KerasDialect dialect, KerasWeights::Owners owners = {});

    Graph read();

private:
    Signals apply(const KerasSite& site, const Json& layer, LayerUse use);
    Signals applyByKind(const KerasSite& site, const Json& layer, LayerUse use);
    Signals applyModel(const KerasSite& site, const Json& model, const Signals& inputs);
    Signals applyFunctional(const KerasSite& site, const Json& model, const Signals& inputs);
    Signals applyNested(const KerasSite& site, const Json& model, const std::string& name, const LayerUse& use);
    Signals applyBidirectional(const KerasSite& site, const Json& layer, const std::string& name, const LayerUse& use);
    Signals applyCells(const KerasSite& site, const Json& layer, const std::string& name, LayerUse use);
    Signals applyPlain(const KerasSite& site, const Json& owner, Layer layer, const LayerUse& use);
    Signals applyOperation(const KerasSite& site, const Json& layer, const std::string& name, const LayerUse& use);
    Signals applyNode(const KerasSite& site, const Json& layer, const std::string& name, const LayerUse& use);
    /// The value for an operation's argument: a tensor, numbers, or a list of both.
    std::string operandFor(const KerasSite& site, const LayerUse& use, const Layer& reader, const Json& given);

    Layer begun(const Json& layer, const std::string& name, const Attributes& options) const;
    /// Adds a layer, with so many outputs named after it. The first has the mask.
    Signals finished(const KerasSite& site, Layer layer, std::int64_t outputs, const std::string& mask = {});
    /// A wrapped layer as a subgraph that takes x, then perhaps a mask, then so many states.
    std::shared_ptr<const Graph> wrapped(
        KerasSite site, const Json& layer, const Attributes& options, bool hasMask, std::size_t states);
    std::string mergedMask(const KerasSite& site, const Layer& merger, const Signals& inputs);
    Signal literal(const KerasSite& site, const std::string& owner, const Data& data);
    Signal declareInput(GraphBuilder& builder, const std::string& name, const Json& layer);
    /// A layer's own name, with its models' before it if another has that, and "_call2" after it for its second use.
    std::string nameForUse(const KerasSite& site, const Json& layer);
    std::string unusedName(const std::string& wanted);

    const Json& m_model;
    KerasDialect m_dialect;
    Assembly m_assembly;
    KerasWeights m_weights;
    std::unordered_map<std::string, const Json*> m_owners;
    std::unordered_map<std::string, int> m_uses;
    std::unordered_set<std::string> m_unmasked; ///< the values whose masks attention has taken
    std::string m_lastMask; ///< that TensorFlow.js has given to a layer
};

} // namespace tensorscope::tfjs
