#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

#include <algorithm>
#include <map>

namespace tensorscope::onnx {
namespace {

/// A tensor with a letter for each axis. The axes of an ellipsis have the letters 1, 2, …, counted from its end.
struct Term {
    Tensor tensor;
    std::string letters;
};

bool has(std::string_view letters, char letter)
{
    return letters.find(letter) != std::string_view::npos;
}

std::int64_t axisOf(const Term& term, char letter)
{
    return static_cast<std::int64_t>(term.letters.find(letter));
}

/// Spells out an ellipsis of so many axes.
std::string spell(std::string subscripts, std::int64_t hidden)
{
    if (const auto dots = subscripts.find("..."); dots != std::string::npos) {
        subscripts.erase(dots, 3);
        for (std::int64_t letter = 1; letter <= hidden; ++letter)
            subscripts.insert(dots, 1, static_cast<char>(letter));
    }
    return subscripts;
}

Term takeDiagonals(Term term)
{
    for (auto last = std::ssize(term.letters); last-- > 0;) {
        const auto first = axisOf(term, term.letters[last]);
        if (first == last)
            continue;
        const auto size = term.tensor.size(first);
        auto shape = term.tensor.shape();
        shape[last] = 1;
        const auto places = alignedAt(arange(size, DType::Int64, term.tensor.backend()), first, shape.size());
        term.tensor = squeeze(gather(term.tensor, broadcastTo(places, shape), last), {last});
        term.letters.erase(last, 1);
    }
    return term;
}

/// Sums over every letter but these, and puts the axes in their order.
Tensor arranged(const Term& term, const std::string& letters)
{
    Axes order;
    for (const char letter : letters)
        order.push_back(axisOf(term, letter));
    Axes summed;
    for (const char letter : term.letters) {
        if (!has(letters, letter)) {
            summed.push_back(std::ssize(order));
            order.push_back(axisOf(term, letter));
        }
    }
    return sum(permute(term.tensor, order), summed);
}

/// One batched matrix product, which keeps the letters that are needed later.
Term contract(const Term& a, const Term& b, const std::string& needed, const std::map<char, std::int64_t>& sizes)
{
    std::string batch;
    std::string rows;
    std::string inner;
    std::string columns;
    for (const auto& [letter, size] : sizes) {
        if (has(a.letters, letter) && has(b.letters, letter))
            (has(needed, letter) ? batch : inner) += letter;
        else if (has(needed, letter) && has(a.letters + b.letters, letter))
            (has(a.letters, letter) ? rows : columns) += letter;
    }
    const auto shapeOf = [&](const std::string& letters) {
        Shape shape;
        for (const char letter : letters)
            shape.push_back(sizes.at(letter));
        return shape;
    };
    const auto matrices = [&](const Term& term, const std::string& down, const std::string& across) {
        return reshape(arranged(term, batch + down + across),
            {elementCount(shapeOf(batch)), elementCount(shapeOf(down)), elementCount(shapeOf(across))});
    };
    const auto letters = batch + rows + columns;
    return {reshape(matmul(matrices(a, rows, inner), matrices(b, inner, columns)), shapeOf(letters)), letters};
}

std::vector<Term> readTerms(const Call& call, std::string subscripts)
{
    if (std::ranges::count(subscripts, ',') + 1 != std::ssize(call.inputs()))
        fail("the equation does not have a term for each of {} inputs", call.inputs().size());
    std::vector<Term> terms;
    for (std::size_t i = 0; i < call.inputs().size(); ++i) {
        const auto text = subscripts.substr(0, subscripts.find(','));
        subscripts.erase(0, text.size() + 1);
        const auto& tensor = call.input(i);
        terms.push_back({tensor, spell(text, std::ssize(tensor.shape()) + 3 - std::ssize(text))});
        if (terms.back().letters.size() != tensor.rank() || has(terms.back().letters, '.'))
            fail("'{}' does not fit an input of {}", text, shapeText(tensor.shape()));
    }
    return terms;
}

/// Finds each letter's size, and repeats the axes of size 1 to it.
std::map<char, std::int64_t> broadcastLetters(std::vector<Term>& terms)
{
    std::map<char, std::int64_t> sizes;
    for (const auto& [tensor, letters] : terms) {
        for (std::size_t axis = 0; axis < letters.size(); ++axis) {
            auto& size = sizes.try_emplace(letters[axis], 1).first->second;
            size = size == 1 ? tensor.shape()[axis] : size;
        }
    }
    for (auto& [tensor, letters] : terms) {
        Shape shape;
        for (const char letter : letters)
            shape.push_back(sizes[letter]);
        tensor = broadcastTo(tensor, shape);
    }
    return sizes;
}

Tensor einsum(const Call& call)
{
    auto equation = call.required<std::string>("equation");
    std::erase(equation, ' ');
    if (std::ranges::any_of(equation, [](unsigned char c) { return c < ',' || c > 'z'; }))
        fail("'{}' is not an equation", equation);
    const auto arrow = equation.find("->");
    auto terms = readTerms(call, equation.substr(0, arrow));
    const auto sizes = broadcastLetters(terms);

    std::string output = arrow == std::string::npos ? "..." : equation.substr(arrow + 2);
    for (const auto& [letter, size] : sizes) {
        if (arrow == std::string::npos && std::ranges::count(equation, letter) == 1)
            output += letter;
    }
    output = spell(output, std::ranges::count_if(sizes, [](const auto& entry) { return entry.first < ' '; }));
    if (std::ranges::any_of(output, [&](char c) { return !sizes.contains(c) || std::ranges::count(output, c) > 1; }))
        fail("the result of '{}' repeats a letter, or has one that no input has", equation);

    auto result = takeDiagonals(terms[0]);
    for (auto term = terms.begin() + 1; term != terms.end(); ++term) {
        auto needed = output;
        for (auto later = term + 1; later != terms.end(); ++later)
            needed += later->letters;
        result = contract(result, takeDiagonals(*term), needed, sizes);
    }
    return arranged(result, output);
}

} // namespace

void addEinsum(Table& table)
{
    table.add("Einsum", einsum, {.kind = OpKind::MatrixProduct});
}

} // namespace tensorscope::onnx
