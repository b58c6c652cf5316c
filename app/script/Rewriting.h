#pragma once

#include <QString>

#include <vector>

namespace tensorscope {

/// A place at which a script assigns to a name.
struct Assignment {
    QString name;
    int line = 0;
};

/// JavaScript as the body of a function, line for line:
/// - `import` becomes a call of `__import(path)`, and `export` fills `__exports`;
/// - `name = value` becomes `name = __named.nN = value`, where N is its place in `assignments`, which is how tensors
///   come by their variables' names;
/// - `+= value` goes through `__named.addend`, as a string that is doubled past its limit would crash the engine;
/// - a tensor that is joined to a literal text becomes text; see JoinedText.h;
/// - arrow functions in a constructor are given the `this` that the engine denies them.
/// What it does not understand stays as it is, for the engine to report.
QString rewritten(const QString& source, std::vector<Assignment>& assignments);

} // namespace tensorscope
