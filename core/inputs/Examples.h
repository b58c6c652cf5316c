#pragma once

#include "core/formats/Format.h"
#include "core/formats/Labels.h"
#include "core/inputs/Picture.h"
#include "core/train/Dataset.h"

namespace tensorscope {

/// What the classes of a training are.
struct Classes {
    Labels names; ///< by number
    std::map<std::string, std::int64_t> numbers; ///< by subfolder; empty for an archive
    bool areNew = false; ///< whether the names are the subfolders' and not the known ones

    /// "sneaker → 7 (Sneaker), …", with at most so many; empty for an archive.
    std::string mapping(std::size_t most = SIZE_MAX) const;
};

/// Examples on disk: an .npz, or a folder with a subfolder of pictures for each class.
class Examples {
public:
    /// Reads the archive, or lists the pictures. Fails with the file or folder named.
    Examples(const std::filesystem::path& path, const Platform& platform);

    std::int64_t size() const;
    /// What they say about a model's inputs.
    std::vector<InputHint> hints() const;
    /// The subfolders take the numbers of the known names if they are all among them, whatever their case and
    /// punctuation, and their own if they are all numbers. Any others are numbered in the order of their names, which
    /// then replace the known ones.
    Classes classes(const Labels& known) const;
    /// Pictures are decoded as they are needed, and kept while they take less than 1 GiB. The classes are those of the
    /// training examples; a subfolder that is none of them is refused.
    Dataset datasetFor(const std::shared_ptr<const Model>& model, const Classes& classes,
        const PictureSettings& settings = {}, const std::optional<Shape>& pictureShape = {}) const;

private:
    std::string m_name;
    const Platform* m_platform;
    std::vector<NamedArray> m_arrays;
    std::map<std::string, std::vector<std::filesystem::path>> m_pictures; ///< by subfolder
};

/// What it means that Trainer::fixedBatch() is not the size that was asked for.
std::string noteOnFixedBatch(std::int64_t size);

} // namespace tensorscope
