#include "core/inputs/SoundFile.h"

#include "core/formats/Files.h"
#include "core/formats/Source.h"
#include "core/formats/onnx/Foreign.h"

#include <sndfile.h>
#include <soxr.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

namespace tensorscope {
namespace {

using OpenSound = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

/// libsndfile reads what there is of a file that is cut short, and tells of that only in its log.
bool isCutShort(SNDFILE* file)
{
    // A program that writes into a pipe cannot know the length, and states about the greatest.
    constexpr std::uint64_t unknownLength = 0x7FFF0000;
    std::array<char, 4096> log{};
    sf_command(file, SFC_GET_LOG_INFO, log.data(), log.size() - 1);
    std::istringstream lines(log.data());
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line);
        std::string chunk;
        std::string colon;
        std::uint64_t stated = 0;
        words >> chunk >> colon >> stated;
        const bool isShort = (chunk == "data" || chunk == "SSND") && line.find("(should be") != std::string::npos;
        if (isShort && stated < unknownLength)
            return true;
    }
    return false;
}

Sound decodedSound(const std::filesystem::path& path)
{
    SF_INFO info{};
    const OpenSound file(sf_open(path.c_str(), SFM_READ, &info), sf_close);
    if (!file)
        fail("it is damaged, or no sound that can be decoded; give a WAV, a FLAC, an Ogg or an MP3");
    if (info.samplerate < Sound::leastRate || info.samplerate > Sound::greatestRate)
        fail("its sample rate is {} Hz, and only {} to {} are taken", info.samplerate, Sound::leastRate,
            Sound::greatestRate);
    const bool statesLength = info.frames != SF_COUNT_MAX;
    const auto expectRoom = [&](std::int64_t count) {
        if (count > Sound::mostSamples)
            fail("it is longer than the limit of 2^28 samples; cut it into parts");
    };
    expectRoom(statesLength ? info.frames : 0);

    Sound sound{.rate = info.samplerate};
    constexpr std::int64_t blockFrames = 4096;
    std::vector<float> block(blockFrames * info.channels);
    while (const auto frames = sf_readf_float(file.get(), block.data(), blockFrames)) {
        for (auto frame = block.begin(); frame != block.begin() + frames * info.channels; frame += info.channels)
            sound.samples.push_back(
                std::accumulate(frame, frame + info.channels, 0.0F) / static_cast<float>(info.channels));
        expectRoom(std::ssize(sound.samples));
    }
    // An MP3 states its length only in an optional first frame. Without that, it is a guess from the file's size.
    const auto beginning = Source(path).start(1 << 20);
    const bool isExact = (info.format & SF_FORMAT_TYPEMASK) != SF_FORMAT_MPEG
        || beginning.find(std::string_view("Xing\0\0\0", 7)) != std::string::npos
        || beginning.find(std::string_view("Info\0\0\0", 7)) != std::string::npos;
    // An Ogg's length is in its last page, so it is unknown if that is not whole.
    const bool lacksEnd = (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG && !statesLength;
    if (sf_error(file.get()) != SF_ERR_NO_ERROR || lacksEnd || isCutShort(file.get())
        || (statesLength && isExact && std::ssize(sound.samples) < info.frames))
        fail("it is cut short or damaged after {:.2f} s; download or save it again", sound.seconds());
    if (sound.samples.empty())
        fail("it holds no samples");
    if (!std::ranges::all_of(sound.samples, [](float sample) { return std::isfinite(sample); }))
        fail("some of its samples are NaN or infinite");
    return sound;
}

std::ptrdiff_t longestAxisOf(const Shape& shape)
{
    return std::ranges::max_element(shape) - shape.begin();
}

} // namespace

bool isSoundFile(const std::filesystem::path& file)
{
    // The last three cannot be decoded, but deserve to be told so.
    constexpr std::string_view extensions[]{
        ".wav", ".wave", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff", ".m4a", ".aac", ".wma"};
    return std::ranges::count(extensions, extensionOf(file)) > 0;
}

Sound readSound(const std::filesystem::path& file)
{
    const auto beginning = Source(file).start(256);
    return naming(file, [&] {
        if (beginning.empty() || onnx::isLfsPointer(beginning))
            fail("{}", onnx::foreignContent(beginning));
        return decodedSound(file);
    });
}

Sound stretchOf(const Sound& sound, double start, double seconds, int rate)
{
    if (!(start >= 0 && start < sound.seconds()))
        fail("it lasts {:.2f} s, and so has nothing from {} s on", sound.seconds(), start);
    const auto rest = std::span(sound.samples).subspan(static_cast<std::size_t>(start * sound.rate));
    const auto length =
        std::min(std::round(seconds * rate), std::ceil(static_cast<double>(rest.size()) * rate / sound.rate));
    if (length > Sound::mostSamples)
        fail("at {} Hz it would be longer than the limit of 2^28 samples; cut it into parts", rate);
    Sound stretch{std::vector<float>(static_cast<std::size_t>(length)), rate};
    if (rate == sound.rate) {
        std::copy_n(rest.begin(), stretch.samples.size(), stretch.samples.begin());
        return stretch;
    }
    // The filter looks a little beyond the end.
    const auto read = std::min(static_cast<double>(rest.size()), (stretch.seconds() + 1) * sound.rate);
    const auto quality = soxr_quality_spec(SOXR_HQ, 0);
    if (const auto* problem = soxr_oneshot(sound.rate, rate, 1, rest.data(), static_cast<std::size_t>(read), nullptr,
            stretch.samples.data(), stretch.samples.size(), nullptr, nullptr, &quality, nullptr))
        fail("it cannot be resampled from {} to {} Hz: {}", sound.rate, rate, problem);
    return stretch;
}

bool canBeSound(const Shape& shape)
{
    constexpr std::int64_t leastSamples = 256;
    const auto length = shape.empty() ? 0 : shape[longestAxisOf(shape)];
    return length >= leastSamples && (elementCount(shape) == length || elementCount(shape) == 2 * length);
}

void writeWav(const Destination& destination, const Data& values, int rate)
{
    const auto name = destination.path().string();
    const auto& shape = values.shape();
    if (!isFloating(values.dtype()) || !canBeSound(shape))
        fail("{}: {} {} is no sound, which is floats along one long axis", name, nameOf(values.dtype()),
            shapeText(shape));
    const auto axis = longestAxisOf(shape);
    const auto length = shape[axis];
    const auto channels = values.size() / length;
    const bool isInterleaved = contiguousStrides(shape)[axis] == channels;
    std::vector<float> samples(values.size());
    for (std::int64_t i = 0; i < values.size(); ++i)
        samples[i] = static_cast<float>(values.at(isInterleaved ? i : i % channels * length + i / channels));

    const WorkFolder folder(name);
    SF_INFO info{.samplerate = rate, .channels = static_cast<int>(channels), .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    OpenSound file(sf_open((folder / "sound.wav").c_str(), SFM_WRITE, &info), sf_close);
    // That chunk holds the time of day.
    if (file)
        sf_command(file.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
    if (!file || sf_writef_float(file.get(), samples.data(), length) != length)
        fail("{}: cannot write it: {}", name, sf_strerror(file.get()));
    file.reset();
    writeFile(destination, readFile(folder / "sound.wav"));
}

} // namespace tensorscope
