#include "core/formats/pytorch/Pickle.h"

#include "core/graph/Spelling.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

namespace tensorscope::pytorch {
namespace {

using Kind = PickledObject::Kind;

constexpr std::size_t mostPickledObjects = 20'000'000;

const PickledObject& nothing()
{
    static const PickledObject none;
    return none;
}

[[noreturn]] void failAsDamaged()
{
    fail("its pickle is damaged or cut short; download or save it again");
}

} // namespace

const PickledObject& PickledObject::operator[](std::size_t position) const
{
    return position < items.size() ? *items[position] : nothing();
}

const PickledObject& PickledObject::at(std::string_view key) const
{
    for (const auto& [name, value] : entries) {
        if (name->kind == Kind::Text && name->text == key)
            return *value;
    }
    return nothing();
}

/// The stack machine that Python's pickletools describes.
class Unpickler::Machine {
public:
    explicit Machine(Unpickler& source) : m_source(source) {}

    const PickledObject& run()
    {
        for (auto code = bytes(1)[0]; code != '.'; code = bytes(1)[0]) {
            if (!pushesValue(code) && !buildsContainer(code) && !callsOrRemembers(code))
                failAsDamaged();
            if (std::max({m_source.m_objects.size(), m_stack.size(), m_marks.size(), m_memo.size()})
                > mostPickledObjects)
                fail("its pickle has more than {} objects, which is the limit", mostPickledObjects);
        }
        return *pop();
    }

private:
    std::string_view bytes(std::uint64_t count)
    {
        auto& position = m_source.m_position;
        if (count > m_source.m_bytes.size() - position)
            failAsDamaged();
        return m_source.m_bytes.substr(std::exchange(position, position + count), count);
    }

    std::string line()
    {
        const auto text = bytes(m_source.m_bytes.substr(m_source.m_position).find('\n'));
        bytes(1);
        return std::string(text);
    }

    std::uint64_t number(std::size_t size)
    {
        std::uint64_t value = 0;
        for (unsigned shift = 0; const unsigned char byte : bytes(size))
            value |= std::uint64_t{byte} << std::exchange(shift, shift + 8);
        return value;
    }

    std::int64_t signedNumber(std::uint64_t size)
    {
        if (size == 0 || size > 8)
            return bytes(size).empty() ? 0 : INT64_MAX;
        const auto unused = 64 - 8 * size;
        return static_cast<std::int64_t>(number(size) << unused) >> unused;
    }

    PickledObject& push(PickledObject object)
    {
        m_stack.push_back(&m_source.m_objects.emplace_back(std::move(object)));
        return *m_stack.back();
    }

    PickledObject& top()
    {
        if (m_stack.size() <= (m_marks.empty() ? 0 : m_marks.back()))
            failAsDamaged();
        return *m_stack.back();
    }

    PickledObject* pop()
    {
        auto* object = &top();
        m_stack.pop_back();
        return object;
    }

    std::vector<const PickledObject*> popMany(std::size_t count)
    {
        std::vector<const PickledObject*> objects(count);
        while (count > 0)
            objects[--count] = pop();
        return objects;
    }

    std::vector<const PickledObject*> popToMark()
    {
        if (m_marks.empty())
            failAsDamaged();
        auto objects = popMany(m_stack.size() - m_marks.back());
        m_marks.pop_back();
        return objects;
    }

    void addItems(const std::vector<const PickledObject*>& objects)
    {
        top().items.insert(top().items.end(), objects.begin(), objects.end());
    }

    void addEntries(const std::vector<const PickledObject*>& objects)
    {
        for (std::size_t i = 0; i + 1 < objects.size(); i += 2)
            top().entries.emplace_back(objects[i], objects[i + 1]);
    }

    void pushInteger(std::int64_t value) { push({.kind = Kind::Integer, .integer = value}); }
    void pushText(std::string_view text, Kind kind = Kind::Text) { push({.kind = kind, .text = std::string(text)}); }
    void pushSequence(std::vector<const PickledObject*> items)
    {
        push({.kind = Kind::Sequence, .items = std::move(items)});
    }

    void pushGlobal()
    {
        const auto module = line();
        pushText(module + '.' + line(), Kind::Global);
    }

    void pushCall()
    {
        const auto parts = popMany(2);
        push({.kind = Kind::Call, .callee = parts[0], .arguments = parts[1]});
    }

    // clang-format off
    bool pushesValue(char code)
    {
        switch (code) {
        case 'N': case '\x97': push({}); break;
        case '\x88': case '\x89': pushInteger(code == '\x88' ? 1 : 0); break;
        case 'K': pushInteger(static_cast<std::int64_t>(number(1))); break;
        case 'M': pushInteger(static_cast<std::int64_t>(number(2))); break;
        case 'J': pushInteger(signedNumber(4)); break;
        case '\x8a': pushInteger(signedNumber(number(1))); break;
        case '\x8b': pushInteger(signedNumber(number(4))); break;
        case 'I': case 'L': pushInteger(std::strtoll(line().c_str(), nullptr, 10)); break;
        case 'F': push({.kind = Kind::Real, .real = spelledNumber<double>(line()).value_or(0)}); break;
        case 'G': push({.kind = Kind::Real, .real = std::bit_cast<double>(__builtin_bswap64(number(8)))}); break;
        case 'V': pushText(line()); break;
        case 'S': { const auto quoted = line(); pushText(quoted.size() < 2 ? "" : quoted.substr(1, quoted.size() - 2)); break; }
        case 'U': case 'C': case '\x8c': pushText(bytes(number(1))); break;
        case 'T': case 'B': case 'X': pushText(bytes(number(4))); break;
        case '\x8d': case '\x8e': case '\x96': pushText(bytes(number(8))); break;
        case '\x80': bytes(1); break;
        case '\x95': bytes(8); break;
        case '\x98': break;
        default: return false;
        }
        return true;
    }

    bool buildsContainer(char code)
    {
        switch (code) {
        case '(': m_marks.push_back(m_stack.size()); break;
        case ')': case ']': case '\x8f': pushSequence({}); break;
        case 't': case 'l': case '\x91': pushSequence(popToMark()); break;
        case '\x85': case '\x86': case '\x87': pushSequence(popMany(code - '\x84')); break;
        case '}': push({.kind = Kind::Mapping}); break;
        case 'd': { const auto objects = popToMark(); push({.kind = Kind::Mapping}); addEntries(objects); break; }
        case 'a': addItems(popMany(1)); break;
        case 'e': case '\x90': addItems(popToMark()); break;
        case 's': addEntries(popMany(2)); break;
        case 'u': addEntries(popToMark()); break;
        case '0': !m_marks.empty() && m_marks.back() == m_stack.size() ? popToMark() : popMany(1); break;
        case '1': popToMark(); break;
        case '2': m_stack.push_back(&top()); break;
        default: return false;
        }
        return true;
    }

    bool callsOrRemembers(char code)
    {
        switch (code) {
        case 'c': pushGlobal(); break;
        case '\x93': { const auto parts = popMany(2); pushText(fmt::format("{:.200}.{:.200}", parts[0]->text, parts[1]->text), Kind::Global); break; }
        case '\x82': case '\x83': case '\x84': bytes(code == '\x84' ? 4 : code - '\x81'); pushText("", Kind::Global); break;
        case 'R': case '\x81': pushCall(); break;
        case '\x92': pop(); pushCall(); break;
        case 'i': { auto given = popToMark(); pushGlobal(); pushSequence(std::move(given)); pushCall(); break; }
        case 'o': popToMark(); push({.kind = Kind::Call}); break;
        case 'b': { const auto* state = pop(); top().state = state; break; }
        case 'P': pushText(line()); [[fallthrough]];
        case 'Q': push({.kind = Kind::Persistent, .items = popMany(1)}); break;
        case 'p': m_memo[std::strtoull(line().c_str(), nullptr, 10)] = &top(); break;
        case 'q': case 'r': m_memo[number(code == 'q' ? 1 : 4)] = &top(); break;
        case '\x94': m_memo.emplace(m_memo.size(), &top()); break;
        case 'g': recall(std::strtoull(line().c_str(), nullptr, 10)); break;
        case 'h': case 'j': recall(number(code == 'h' ? 1 : 4)); break;
        default: return false;
        }
        return true;
    }
    // clang-format on

    void recall(std::uint64_t key)
    {
        if (!m_memo.contains(key))
            failAsDamaged();
        m_stack.push_back(m_memo.at(key));
    }

    Unpickler& m_source;
    std::vector<PickledObject*> m_stack;
    std::vector<std::size_t> m_marks;
    std::unordered_map<std::uint64_t, PickledObject*> m_memo;
};

const PickledObject& Unpickler::load()
{
    return Machine(*this).run();
}

} // namespace tensorscope::pytorch
