#pragma once

#include "app/window/ValueTypes.h"

namespace tensorscope {

struct Opening;

/// A built-in model, as the start page offers it. One that is there for a job has an icon and a walkthrough.
struct Sample {
    VALUE_TYPE(Sample, sample);
    VALUE_FIELD(int, index);
    VALUE_FIELD(QString, title);
    VALUE_FIELD(QString, description);
    VALUE_FIELD(QVariant, picture);
    VALUE_FIELD(QString, glyph);
    VALUE_FIELD(QString, walkthrough); ///< a heading of docs/walkthroughs.md, as in a link
};

QList<Sample> builtInSamples();
/// Runs it on its first picture or its text, and compares it with its reference if it has one.
Opening openingOfSample(int index);

} // namespace tensorscope
