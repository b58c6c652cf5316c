#pragma once

#include "core/operators/Call.h"
#include "core/operators/tensorflow/Spatial.h"

/// The attributes that TensorFlow's convolutions and pools share.
namespace tensorscope::tensorflow {

/// Whether `data_format` has the channels last.
bool hasChannelsLast(const Call& call);
/// The spatial entries of an attribute that has one for every axis of a tensor of this rank; ones if it is missing.
Shape spatialEntries(const Call& call, std::string_view attribute, std::size_t rank);
Sliding statedSliding(const Call& call, std::size_t rank);

} // namespace tensorscope::tensorflow
