#include "core/operators/keras/Families.h"

// Layers that act only in training.
namespace tensorscope::keras {

void addNoise(Table& table)
{
    for (const auto* name : {"ActivityRegularization", "AlphaDropout", "Dropout", "GaussianDropout", "GaussianNoise",
             "Identity", "RandomBrightness", "RandomContrast", "RandomFlip", "RandomHeight", "RandomRotation",
             "RandomTranslation", "RandomWidth", "RandomZoom", "SpatialDropout1D", "SpatialDropout2D",
             "SpatialDropout3D"})
        table.add(name, [](const Call& call) { return call.input(0); });
}

} // namespace tensorscope::keras
