#pragma once

#include "core/operators/Call.h"
#include "core/operators/Traits.h"

namespace tensorscope {

/// What an operator gives: one tensor for each output of its layer, or fewer if the rest are not wanted.
class Results : public std::vector<Tensor> {
public:
    using std::vector<Tensor>::vector;
    Results(Tensor only) { push_back(std::move(only)); }
    Results(std::vector<Tensor> all) : std::vector<Tensor>(std::move(all)) {}
};

/// May return a Tensor or a vector of them.
using Compute = std::function<Results(const Call&)>;

/// How to compute one kind of layer, with the traits that it has before a layer's attributes refine them.
struct Operator : Traits {
    std::string vocabulary;
    std::string name;
    /// It serves this version of the vocabulary and later ones, until another entry takes over.
    int sinceVersion = 1;
    Compute compute;
    Refinement refineByVocabulary = nullptr;
};

/// The operators that a run can use.
class Registry {
public:
    void add(Operator entry);
    /// Null if there is none for the layer's vocabulary, operator and version.
    const Operator* find(const Layer& layer) const;
    /// By vocabulary, name and version.
    std::vector<const Operator*> all() const;

private:
    std::map<std::pair<std::string, std::string>, std::map<int, Operator>> m_operators;
};

/// A registry of every operator that Tensorscope has.
std::shared_ptr<const Registry> standardOperators();
/// Adds "tensorscope.Detach", which only traces have: x, through which no gradient passes.
void addDetach(Registry& registry);

/// Each adds one vocabulary. The others are written over ONNX's, which comes first.
void addOnnxOperators(Registry& registry);
/// What ONNX Runtime's optimisers and quantisers write, under "com.microsoft".
void addMicrosoftOperators(Registry& registry);
/// PyTorch's, under "aten", with its own gradients. One operator serves all the overloads of a name.
void addAtenOperators(Registry& registry);
/// The operators of TensorFlow.js's graph models.
void addTensorFlowOperators(Registry& registry);
/// The layers of its layers models. A layer's attributes are its configuration, and its version is Keras's: 2 or 3. Its
/// inputs are its data and then its weights.
void addKerasOperators(Registry& registry);

} // namespace tensorscope
