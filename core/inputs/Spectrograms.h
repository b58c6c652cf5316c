#pragma once

#include "core/inputs/SoundFile.h"

/// All give float32 matrices.
namespace tensorscope {

/// Whisper's: bands × frames, a frame for each hop, by Slaney's mel scale up to 8 kHz.
Data logMelSpectrogram(const Sound& sound, std::int64_t bands, std::int64_t window, std::int64_t hop);

/// That of TensorFlow.js's speech commands: frames × bins of a browser's analyser, in standardised decibels.
constexpr int analyserRate = 44100;
constexpr std::int64_t analyserHop = 1024;
Data analyserSpectrogram(const Sound& sound, std::int64_t frames, std::int64_t bins);

/// For a person to see: mel bands from the highest down × at most 1,500 frames, from 0 to 1.
Data shownSpectrogram(const Sound& sound);

/// Takes the mean away and divides by sqrt(variance + inside) + outside.
void standardise(std::span<float> values, double inside, double outside);

} // namespace tensorscope
