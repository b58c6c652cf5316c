#pragma once

#include "core/diagnose/Tolerance.h"
#include "core/inputs/Picture.h"
#include "core/inputs/SoundInput.h"
#include "core/tensor/Error.h"

namespace tensorscope::cli {

/// The flags of `train`.
struct TrainingFlags {
    std::string data;
    std::string test;
    std::string loss = "cross-entropy";
    std::string optimiser = "sgd";
    double rate = 0.01;
    double momentum = 0;
    std::int64_t steps = -1;
    std::int64_t epochs = 0;
    std::int64_t batch = 32;
    bool noShuffle = false;
    std::string mode = "train";
    std::vector<std::string> freeze;
};

/// The flags for text and language models.
struct LanguageFlags {
    std::optional<std::string> text;
    std::string textFile;
    bool isChat = false;
    bool addsNoSpecial = false;
    std::string token;
    std::string minus;
    std::int64_t tokens = 0;
    double temperature = 0;
    std::int64_t topK = 0;
    double topP = 1;
    bool summarises = false;
    std::vector<std::string> silenced;
    std::vector<std::string> added;
    double strength = 1;
    std::string from;
    std::string by = "block";
};

/// What the command line said. Each command reads the members that it has flags for.
struct Options {
    bool json = false;
    std::string model;
    std::vector<std::string> inputs;
    std::vector<std::string> shapes;
    PictureSettings picture;
    SoundSettings sound;
    std::string tokenizer;
    LanguageFlags language;
    std::uint64_t randomSeed = 0;
    std::string backend = "auto";
    std::string precision = "f32";
    int threads = 0;
    std::string memoryBudget = "unlimited";
    std::string keep = "outputs";
    std::string out;
    std::string trace;
    std::string record;
    std::string recordKeep = "all";
    std::string table;
    int repeats = 0;
    std::string labels;
    std::string mode = "forward";
    int runs = 20;
    std::string expand = "auto";
    std::string theme = "light";

    std::string of;
    std::string label;
    std::string target;
    std::vector<std::string> seeds;
    bool steps = false;
    bool check = false;
    std::string method;
    std::string layer;
    int samples = 0;
    double noise = 0.15;

    std::string weights;
    TrainingFlags training;
    bool overwrite = false;
    int chunkSize = 20480;

    std::vector<std::string> paths;
    Tolerance tolerance;
    bool markdown = false;
    std::vector<std::string> arguments;
    std::string against;
    bool gradients = false;
    std::string profile;
    std::string sums;
    bool showsAll = false;
    bool forwardOnly = false;
    std::optional<double> relative;
    std::optional<double> absolute;
};

/// A comparison or a check found a difference.
class Difference : public Error {
public:
    using Error::Error;
};

// The commands. Each prints its result, and throws an Error for what it cannot do.
void listDevices(const Options& options);
void describeModel(const Options& options);
void runModel(const Options& options);
void differentiateModel(const Options& options);
void explainModel(const Options& options);
void tokenizeText(const Options& options);
void generateText(const Options& options);
void showLens(const Options& options);
void patchActivations(const Options& options);
void trainModel(const Options& options);
void convertModel(const Options& options);
void benchmarkModel(const Options& options);
void drawGraph(const Options& options);
void exportWalk(const Options& options);
void checkCases(const Options& options);
void compareRuns(const Options& options);
void runScript(const Options& options);
void listOperators(const Options& options);

} // namespace tensorscope::cli
