// Keras's own files: a .keras is a zip of JSON and HDF5, and an .h5 is HDF5 with that JSON as an attribute.

#include "core/formats/Archive.h"
#include "core/formats/Files.h"
#include "core/formats/Format.h"
#include "core/formats/Labels.h"
#include "core/formats/Weights.h"
#include "core/formats/keras/WeightNames.h"
#include "core/formats/tfjs/KerasLayers.h"
#include "core/graph/Edits.h"

namespace tensorscope {
namespace keras {
namespace {

constexpr auto weightsMember = "model.weights.h5";

const Format& kerasWeightsFormat()
{
    static const Format format{.name = "keras weights", .extensions = {".h5"}, .holds = Format::Holds::Weights};
    return format;
}

/// Either kind of file, read as far as the places of its arrays.
class KerasFile {
public:
    explicit KerasFile(std::shared_ptr<const Source> source) : m_source(std::move(source))
    {
        if (m_source->start(hdf5Signature.size()) == hdf5Signature) {
            m_source->view(
                [&](std::string_view bytes) { m_contents = readHdf5(bytes, {"model_config", "keras_version"}); });
            m_version = m_contents.texts["keras_version"];
            if (m_contents.texts.contains("model_config"))
                m_config = parseJson(m_contents.texts.at("model_config"));
        } else {
            m_archive = std::make_shared<const Archive>(m_source, "config.json");
            m_version = tfjs::textAt(parseJson(asText(m_archive->whole("metadata.json"))), "keras_version");
            m_config = parseJson(asText(m_archive->whole("config.json")));
            m_contents = readHdf5(asText(m_archive->whole(weightsMember)));
        }
        if (hasGraph())
            m_names = m_archive ? namesByPosition(m_config, m_contents) : namesByLayer(m_contents);
        for (const auto& path : m_contents.datasets | std::views::keys) {
            if (!hasGraph())
                m_names.paths[path] = path;
        }
    }

    bool hasGraph() const { return tfjs::isModel(m_config); }

    Model model(const Format& format) const
    {
        const auto dialect = tfjs::dialectOf(m_version, m_config);
        Model model{.name = m_source->fileName(),
            .format = &format,
            .producer = "Keras " + m_version,
            .vocabularies = {{"keras", dialect.version}}};
        model.graph = tfjs::KerasReader(m_config, weights(), dialect, m_names.owners).read();
        readLabelsBeside(m_source->path(), model);
        return model;
    }

    Model weightsAlone() const
    {
        if (m_names.paths.empty())
            fail("this HDF5 file has neither a Keras model nor any array of numbers");
        auto model = modelOfWeights(weights(), m_source->fileName(), kerasWeightsFormat());
        model.metadata[caveatKey] = m_config.is_null()
            ? "It holds arrays but no model, so it cannot run; save the whole model with model.save()."
            : fmt::format("Its model is a “{}”, whose layers are connected by code that is not in the file, so only "
                          "its weights can be shown; convert it to .tflite to run it.",
                  tfjs::classOf(m_config));
        return model;
    }

    void writeCopy(const Destination& target, const std::vector<NamedArray>& changed) const
    {
        std::map<std::string, StoredPlace> places;
        for (const auto& [name, path] : m_names.paths) {
            if (const auto& dataset = m_contents.datasets.at(path); !dataset.values)
                places[name] = dataset.place;
        }
        auto bytes = m_archive ? m_archive->whole(weightsMember) : std::vector<std::byte>(m_source->size());
        if (!m_archive)
            m_source->read(0, bytes);
        naming(target.path(), [&] { patchWeights(bytes, places, changed); });
        if (m_archive)
            m_archive->writeCopy(target, {{weightsMember, std::move(bytes)}});
        else
            writeFile(target, bytes);
    }

private:
    std::vector<Value> weights() const
    {
        std::vector<Value> values;
        for (const auto& [name, path] : m_names.paths) {
            const auto& dataset = m_contents.datasets.at(path);
            const auto load = [source = m_source, archive = m_archive, shape = dataset.shape, place = dataset.place] {
                Data data(place.dtype, shape);
                if (archive)
                    naming(source->name(), [&] { archive->read(weightsMember, place.offset, data.writableBytes()); });
                else
                    source->read(place.offset, data.writableBytes());
                return data;
            };
            values.push_back({.name = name,
                .constant =
                    dataset.values ? constantOf(*dataset.values) : Constant{dataset.place.dtype, dataset.shape, load}});
            declareType(values.back(), dataset.place.dtype, dataset.shape);
        }
        return values;
    }

    std::shared_ptr<const Source> m_source;
    std::shared_ptr<const Archive> m_archive; ///< null for an .h5
    Hdf5Contents m_contents;
    std::string m_version;
    tfjs::Json m_config;
    WeightNames m_names;
};

Model readKeras(ModelFile& file, const OpenOptions& /*options*/)
{
    return naming(file.source->name(), [&] {
        return readingJson([&] {
            const KerasFile contents(file.source);
            if (contents.hasGraph())
                return contents.model(*file.format);
            file.format = &kerasWeightsFormat();
            return contents.weightsAlone();
        });
    });
}

void saveAsKeras(
    const ModelFile& original, const Model& edited, const Destination& target, const SaveOptions& /*options*/)
{
    original.source->expectUnchanged();
    saveWithLabelsBeside(target, labelsOf(edited),
        [&] { KerasFile(original.source).writeCopy(target, changedWeights(*original.model, edited)); });
}

std::set<std::string> fileOfLabels(const std::shared_ptr<const Source>& source)
{
    return {labelsFileOf(source->fileName())};
}

bool isKerasArchive(const Source& source)
{
    const ArchiveListing listing(source);
    return (listing.has("config.json") && listing.has("metadata.json")
               && (listing.has(".weights.h5") || listing.has(".weights.json")))
        || listing.isCutShortWith("keras_version");
}

} // namespace
} // namespace keras

const Format& kerasFormat()
{
    static const Format format{.name = "keras",
        .extensions = {".keras"},
        .holds = Format::Holds::FixedGraph,
        .probe = keras::isKerasArchive,
        .read = keras::readKeras,
        .write = keras::saveAsKeras,
        .companions = keras::fileOfLabels,
        .givesRowsFirst = true};
    return format;
}

const Format& kerasHdf5Format()
{
    static const Format format{.name = "keras h5",
        .extensions = {".h5", ".hdf5"},
        .holds = Format::Holds::FixedGraph,
        .probe = [](const Source& source) { return source.start(keras::hdf5Signature.size()) == keras::hdf5Signature; },
        .read = keras::readKeras,
        .write = keras::saveAsKeras,
        .companions = keras::fileOfLabels,
        .givesRowsFirst = true};
    return format;
}

} // namespace tensorscope
