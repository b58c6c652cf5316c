#pragma once

#include "core/autodiff/Formula.h"
#include "core/graph/Graph.h"
#include "core/tensor/Tensor.h"

#include <climits>

namespace tensorscope {

/// What a layer does, whichever vocabulary it is in.
enum class OpKind : std::uint8_t {
    Other,
    Identity, ///< each result is the input in its place
    Detach, ///< hands its input on as a constant
    Cast, ///< its first input in another type; it reads no values of any other
    Reshape, ///< its first input's cells in the same order, in whatever shape
    Transposition, ///< those cells with their axes in another order
    Concatenation,
    Lookup, ///< picks parts of a table by their positions, as an embedding does
    ShapeQuery, ///< depends on its inputs' shapes alone
    Elementwise, ///< over inputs that are broadcast to one shape
    Quantisation,
    Dequantisation,
    Softmax, ///< or its logarithm
    MatrixProduct,
    Convolution,
    Pooling,
    Resampling, ///< resizes, crops or pads what it takes for pictures
    Normalisation,
    Attention,
    Recurrence,
    Branch, ///< gives the results of one of its subgraphs
    Map ///< gives its subgraph's results for each position along an axis
};

/// The functions whose results stay within bounds. A rectifier's are zero for a whole range of inputs.
enum class Activation : std::uint8_t { None, Rectifier, Sigmoid, HardSigmoid, Tanh, Softmax, LogSoftmax };

/// Where a layer has the scale and the zero point of one of its tensors. A slot is an input's position, or an output().
struct QuantisedSlot {
    static constexpr int absent = INT_MAX;
    static constexpr int output(int position) { return -1 - position; }

    int slot = 0;
    int scale = absent; ///< absent if later layers apply it
    int zeroPoint = absent;
    std::int64_t axis = -1; ///< along which they may vary
    int secondScale = absent; ///< a bias's scale is the product of two
    std::int64_t blockSize = 0;
};

/// Whether normalisations use the batch's statistics and update their own, and whether Dropout drops.
enum class Mode : std::uint8_t { Train, Eval };

/// How a running statistic follows a batch.
struct StatisticUpdate {
    using Tensors = std::function<Tensor(ValueId)>;

    ValueId statistic = noValue;
    /// Its next values, from the tensors of a finished run.
    std::function<Tensor(const Tensors&)> next;
    /// The share of the old values in them, which matters where several layers update one statistic.
    double momentum = 0;
    /// The subgraph that has the layer, if any. `next` then takes a run of that, in which the statistic is `captured`.
    const Graph* body = nullptr;
    ValueId captured = noValue;
};

/// What is known of an operator besides how to compute it. Its registration states whatever is other than the default.
struct Traits {
    using Slots = std::vector<std::size_t>;
    using Refinement = void (*)(const Layer&, Traits&);

    OpKind kind = OpKind::Other;
    /// Its rule as a textbook has it: a row, or the name of the primitive whose rule it shares. By default that of its
    /// kind, or else of the primitive that has its own name.
    std::variant<std::string_view, const FormulaRow*> formula;
    /// The last thing that it does, which may be fused with a product.
    Activation activation = Activation::None;
    /// What it does to its inputs, if that is one primitive.
    std::optional<BinaryOp> arithmetic;

    Slots hostInputs; ///< whose values it reads, such as Reshape's shape; a run brings them to the host
    Slots statistics; ///< the stored mean and variance, which no gradient trains
    Slots states; ///< a recurrence's first states, which are zeros if they are left out
    std::size_t table = 0; ///< which of a lookup's first two inputs is not the indices
    std::vector<QuantisedSlot> quantised;

    /// Why no gradient passes through it although it maps floats to floats, in words that follow "because".
    std::string_view withoutGradient;
    bool mapsFloats = true; ///< whether it has floating data both in and out; if not, no gradient is to be expected
    bool onHost = false; ///< whether the host does its work on every backend, as it has no sensible shader
    bool takesWeights = false; ///< need not be stated of products, normalisations and recurrences
    bool takesSettings = false; ///< whether its later inputs say how it works, as a bound or an exponent does
    bool takesShape = false; ///< whether its second input is its result's shape
    bool keepsScale = false; ///< whether it only moves or selects values, so that quantised ones mean what they did
    bool quantises = false; ///< whether it turns floats into scaled integers, or back
    bool absorbsInfinity = false; ///< whether it is given infinities on purpose, and gives none back
    bool placesValues = false; ///< whether an infinity that begins at it was written into the model, as a mask's is
    bool draws = false; ///< whether it draws random numbers: in Mode::Train if it has modes, else always

    /// Changes a layer to work in a mode. It may add values to the graph, but no layers.
    std::vector<StatisticUpdate> (*enterMode)(Graph&, Layer&, Mode) = nullptr;
    /// Sets what depends on a layer's attributes: any of the above, and what follows.
    Refinement refine = nullptr;

    bool channelsLast = false; ///< of the pictures that it takes and gives
    Axes permutation; ///< a transposition's; if empty, its second input, or else the reverse order
    std::int64_t softmaxAxis = -1;
    bool coversLaterAxes = false; ///< whether the softmax covers all the axes from that one on
    std::optional<double> factor; ///< the fixed number that it scales its input by
    std::optional<std::pair<std::int64_t, std::int64_t>> swapped; ///< the axes, if a transposition swaps two
    std::string_view shapeAttribute; ///< the list that is its result's shape, if it has one
    bool detaches = false; ///< whether its results count as constants in a backward pass
    bool holdsStatistics = false; ///< whether those do
    std::int64_t paddingRow = -1; ///< the row of a lookup's table that does

    bool isAnyOf(std::initializer_list<OpKind> kinds) const;
    /// Whether its result is its first input's values, perhaps in another shape or type.
    bool passesValues() const { return isAnyOf({OpKind::Identity, OpKind::Cast, OpKind::Reshape}); }
    /// Whether its result is that input's cells under other indices.
    bool movesAxes() const { return isAnyOf({OpKind::Reshape, OpKind::Transposition}); }
    /// Whether a cell of its result depends on no other cells than those in the same place.
    bool worksCellByCell() const;
    /// Whether it works along the axes between or after a batch's and the channels'.
    bool isSpatial() const { return isAnyOf({OpKind::Convolution, OpKind::Pooling, OpKind::Resampling}); }
    bool isBatchNormalisation() const { return !statistics.empty() && enterMode != nullptr; }
    bool alwaysDraws() const { return draws && enterMode == nullptr; }
};

/// Those of a layer's operator, as its attributes have them. An unknown operator has the defaults.
Traits traitsOf(const Layer& layer);

} // namespace tensorscope
