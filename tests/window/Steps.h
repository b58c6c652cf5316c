#pragma once

#include "tests/support/Scratch.h"
#include "tests/window/Driver.h"

namespace tensorscope::test {

inline Data outputOf(const Driver& driver)
{
    return driver.workbench().debugger()->snapshot()->tensors[driver.analysis().graph().outputs[0]].toData();
}

/// The last convolution.
inline const Layer& lateLayer(const Driver& driver)
{
    const auto& layers = driver.analysis().graph().layers;
    return *std::ranges::find(layers.rbegin(), layers.rend(), "Conv", &Layer::op);
}

inline void showChannel(const Driver& driver, int channel)
{
    driver.select(toQt(lateLayer(driver).name));
    driver.probe().setPlane(channel);
    driver.settle();
}

inline QString pathIn(const Scratch& folder, const std::string& name)
{
    return toQt((folder / name).string());
}

} // namespace tensorscope::test
