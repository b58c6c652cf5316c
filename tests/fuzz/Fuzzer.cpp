// libFuzzer's entry. tools/fuzz runs it, with the target's name in TENSORSCOPE_FUZZ.

#include "core/tensor/Error.h"
#include "tests/fuzz/Targets.h"

#include <QByteArray>

#include <cstdint>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size)
{
    static const auto& target = tensorscope::fuzz::targets().at(qgetenv("TENSORSCOPE_FUZZ").toStdString());
    try {
        target({reinterpret_cast<const char*>(bytes), size});
    } catch (const tensorscope::Error&) {
        return 0;
    }
    return 0;
}
