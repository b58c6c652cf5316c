#pragma once

#include "core/operators/Call.h"

namespace tensorscope {

/// What an operator gives: one tensor for each output of its layer, or fewer if the rest are not wanted.
class Results : public std::vector<Tensor> {
public:
    using std::vector<Tensor>::vector;
    Results(Tensor only) { push_back(std::move(only)); }
    Results(std::vector<Tensor> all) : std::vector<Tensor>(std::move(all)) {}
};

/// How to compute one kind of layer.
struct Operator {
    std::string vocabulary;
    std::string name;
    /// It serves this version of the vocabulary and later ones, until another entry takes over.
    int sinceVersion = 1;
    /// May return a Tensor or a vector of them.
    std::function<Results(const Call&)> compute;
    /// The inputs whose values it reads, such as Reshape's shape. A run brings them to the host.
    std::vector<std::size_t> hostInputs;
    /// Why no gradient passes through it although it maps floats to floats, in words that follow "because".
    std::string withoutGradient;
    /// Whether it has floating data both in and out. If not, no gradient is to be expected.
    bool mapsFloats = true;
    /// Whether the host does its work on every backend, as it has no sensible shader.
    bool onHost = false;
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

} // namespace tensorscope
