// libFuzzer's entries. tools/checks/fuzz runs it, with the target's name in TENSORSCOPE_FUZZ.

#include "core/tensor/Error.h"
#include "tests/fuzz/Mutator.h"
#include "tests/fuzz/Targets.h"

#include <QByteArray>
#include <pthread.h>

#include <algorithm>
#include <cstdint>

using namespace tensorscope;

namespace {

const std::string& targetName()
{
    static const auto name = qgetenv("TENSORSCOPE_FUZZ").toStdString();
    return name;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t room);
extern "C" void __sanitizer_set_death_callback(void (*callback)()); // NOLINT(bugprone-reserved-identifier)

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/)
{
    // A crash in an isolated process is no finding: the file is refused.
    return pthread_atfork(nullptr, nullptr, [] { __sanitizer_set_death_callback(nullptr); });
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size)
{
    try {
        fuzz::targets().at(targetName())({reinterpret_cast<const char*>(bytes), size});
    } catch (const Error&) {
        return 0;
    }
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t room, unsigned seed)
{
    const std::string_view input(reinterpret_cast<const char*>(bytes), size);
    const auto mutate = targetName() == "onnx" ? fuzz::mutatedModel : fuzz::mutatedNumber;
    const auto mutated = seed % 3 == 0 ? std::nullopt : mutate(input, seed);
    if (!mutated || mutated->size() > room)
        return LLVMFuzzerMutate(bytes, size, room);
    std::ranges::copy(*mutated, bytes);
    return mutated->size();
}
// NOLINTEND(readability-identifier-naming)
