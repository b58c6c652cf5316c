#pragma once

#include "core/operators/Table.h"
#include "core/operators/aten/Arguments.h"
#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/OnnxRule.h"
#include "core/tensor/Operations.h"

namespace tensorscope::aten {

using onnx::alignedAt;
using onnx::asFloating;
using onnx::countBetween;
using onnx::sizesBetween;

using Rule = std::function<Results(const Arguments&)>;

/// Enters operators under the vocabulary "aten".
///
/// Any layer may also have these attributes: `in_place`, whose result has the type of `self`; `autocast`, the type that
/// its floating tensors are first brought to; and `no_grad` or `custom_function`, whose results are constants.
class Table : OperatorTable {
public:
    explicit Table(Registry& registry);

    /// A signature is one name or several, and the arguments of all their overloads that the rule understands:
    /// "amax amin(self dim keepdim)". A layer with any other argument is refused.
    void add(std::string_view signature, const Rule& rule, const Traits& traits = {});
    onnx::OnnxRule borrow(const std::string& op) const { return {registry(), op}; }
};

/// For a rule of several steps: it gets float16 and bfloat16 as float32, and its results are rounded once.
Rule roundedOnce(Rule rule);

/// Whether a flag is set, for a refinement.
bool flagIn(const Layer& layer, std::string_view name, bool usual = false);
/// The inputs that are for these arguments.
Traits::Slots slotsOf(const Layer& layer, Names names);
/// Sets a layer's flag `train` or `training`, whichever it has.
std::vector<StatisticUpdate> setTrainFlag(Graph& graph, Layer& layer, Mode mode);

void addActivations(Table& table);
void addArithmetic(Table& table);
void addAttention(Table& table);
void addComparisons(Table& table);
void addControlFlow(Table& table);
void addConvolutions(Table& table);
void addDistances(Table& table);
void addDraws(Table& table);
void addEmbeddings(Table& table);
void addFunctions(Table& table);
void addGenerators(Table& table);
void addIndexing(Table& table);
void addLosses(Table& table);
void addNormalizations(Table& table);
void addOrders(Table& table);
void addPooling(Table& table);
void addProducts(Table& table);
void addRearrangements(Table& table);
void addRecurrences(Table& table);
void addReductions(Table& table);
void addResizing(Table& table);
void addScatters(Table& table);
void addViews(Table& table);

} // namespace tensorscope::aten
