#pragma once

#include "core/tensor/Error.h"

#include <new>

namespace tensorscope {

/// Does some work, and again after each failure for lack of memory, for as long as makeRoom() says that it freed some.
template <typename Work, typename MakeRoom>
auto retrying(const Work& work, const MakeRoom& makeRoom)
{
    for (;;) {
        try {
            return work();
        } catch (const OutOfMemory&) {
            if (!makeRoom())
                throw;
        } catch (const std::bad_alloc&) {
            if (!makeRoom())
                throw;
        }
    }
}

} // namespace tensorscope
