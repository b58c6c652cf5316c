#pragma once

#include "core/graph/Graph.h"
#include "core/inputs/Preprocessing.h"
#include "core/inputs/SoundFile.h"
#include "core/inspect/AxisInfo.h"

namespace tensorscope {

/// What a person asked for in making an input of a sound.
struct SoundSettings {
    int rate = 0; ///< 0 for the one that the model states, or else a guess
    std::optional<double> start; ///< in seconds
};

/// How an input stands for a sound. Times are in seconds.
struct SoundSpan {
    Sound heard; ///< the part of the file that the model gets, without the silence that pads it
    double start = 0; ///< of that part
    double seconds = 0; ///< of the input, which may be longer
    double fileSeconds = 0;
    int timeAxis = 0;
    int frequencyAxis = -1; ///< -1 for a waveform
    Data spectrogram; ///< of what is heard, as shownSpectrogram() gives it

    /// The axes of a tensor that comes of this input, with a time for each position along those that run over it.
    AxisList timed(AxisList axes) const;
    /// Of so many positions that span the input, those that span what is heard.
    std::int64_t heardOf(std::int64_t positions) const;
};

struct ConvertedSound {
    Data data; ///< every item of a batch is the same
    SoundSpan span;
    std::vector<PreprocessingStep> steps;
};

/// Whether the input's declared type and shape are those of a waveform, or of a spectrogram that can be made.
bool takesSound(const Model& model, const Value& input);
/// The rate that the model's files state; 0 if they do not.
int statedSampleRate(const Model& model);

/// As the model's files say, or else by the input's shape. That may be chosen; if not, a dynamic length is the sound's.
ConvertedSound convertSound(const Sound& sound, const SoundSettings& settings, const Model& model, const Value& input,
    const std::optional<Shape>& chosenShape = {});

} // namespace tensorscope
