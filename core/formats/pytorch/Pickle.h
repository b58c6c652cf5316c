#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace tensorscope::pytorch {

/// What a pickle describes. Nothing is imported or called: a call is only noted, with what was then done to its result.
struct PickledObject {
    enum class Kind : std::uint8_t { None, Integer, Real, Text, Sequence, Mapping, Global, Call, Persistent };

    Kind kind = Kind::None;
    std::int64_t integer = 0; ///< a truth value too; one that does not fit counts as the largest
    double real = 0;
    std::string text; ///< bytes too; a global's is "module.name"
    /// A tuple's, a list's or a set's. A persistent id is the only one.
    std::vector<const PickledObject*> items;
    std::vector<std::pair<const PickledObject*, const PickledObject*>> entries;
    const PickledObject* callee = nullptr;
    const PickledObject* arguments = nullptr;
    const PickledObject* state = nullptr;

    /// Each gives None for what is not there.
    const PickledObject& operator[](std::size_t position) const;
    const PickledObject& at(std::string_view key) const;
    /// The name of the global that was called; empty for anything else.
    std::string_view called() const { return callee != nullptr ? callee->text : std::string_view(); }
};

/// Reads every protocol. Objects may refer to each other in circles, and live as long as this does.
class Unpickler {
public:
    explicit Unpickler(std::string_view bytes) : m_bytes(bytes) {}

    /// The next pickle. Fails for one that is damaged or cut short.
    const PickledObject& load();
    std::size_t position() const { return m_position; }
    /// All that have been read.
    const std::deque<PickledObject>& objects() const { return m_objects; }

private:
    class Machine;

    std::string_view m_bytes;
    std::size_t m_position = 0;
    std::deque<PickledObject> m_objects;
};

} // namespace tensorscope::pytorch
