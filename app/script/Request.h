#pragma once

#include "app/media/Plot.h"
#include "app/script/Tokens.h"
#include "core/tensor/Precision.h"
#include "core/trace/TraceGraph.h"

#include <QStringList>

#include <deque>

namespace tensorscope {

/// By its extension; JavaScript for any that is not known.
Language languageOfFile(const QString& file);

/// A value that a person can drag: one number, or a grid of them.
struct Control {
    QString name;
    Data value; ///< float64
    double minimum = -3;
    double maximum = 3;
    double step = 0;
    bool isTensor = false; ///< else it is a plain number, which has no gradient
    bool hasOwnRange = false; ///< else an end of it is chosen to suit the value
};

struct ConsoleLine {
    enum class Kind : std::uint8_t { Output, Warning, Question, Answer, Failure };

    Kind kind = Kind::Output;
    QString text;
};

/// What a script has said and drawn so far.
struct Report {
    static constexpr std::size_t mostLines = 1000;

    std::deque<ConsoleLine> console; ///< the latest lines
    std::vector<Plot> plots;
    std::vector<Control> controls;
};

/// A script to run, and its surroundings. The functions may be left out.
struct Request {
    QString text;
    Language language = Language::JavaScript;
    QString folder; ///< that the script lies in; empty if it has not been saved
    QStringList allowed; ///< further files and folders that it may use
    QStringList arguments;
    std::string backend = "cpu";
    bool wantsGraph = false;
    /// If not, save() only says what it would write, as suits a script that runs while it is being typed.
    bool writes = true;
    std::function<void(const ConsoleLine&)> print;
    std::function<void(const Report&)> progress; ///< some ten times a second
    std::function<bool()> isCancelled; ///< called from another thread
    Precision precision = Precision::Full;
    /// Whether save() may replace a file that the script has read, or another model's, without being told to.
    bool overwrites = false;
    QString file; ///< that the text is from, if any; Python's `__file__`
};

/// How a run ended.
struct Outcome {
    Report report;
    QString error; ///< empty if all went well
    int errorLine = 0; ///< 0 if no line is to blame
    bool isSyntaxError = false; ///< then nothing has run
    bool suggestsPython = false; ///< whether that is because the formulas are Python
    /// If it was wanted: the latest tensor of each line with all that it was made of, or what show() was given.
    std::optional<TraceGraph> graph;
    ValueId loss = noValue; ///< what backward() was last called on
    std::map<int, TensorType> lineTypes;
};

} // namespace tensorscope
