#pragma once

#include "app/session/ModelFile.h"
#include "app/session/Picture.h"
#include "core/formats/Labels.h"
#include "core/train/Dataset.h"

namespace tensorscope {

/// Examples on disk: an .npz, or a folder with a subfolder of pictures for each class.
class Examples {
public:
    /// Reads the archive, or lists the pictures. Fails with the file or folder named.
    explicit Examples(const QString& path);

    std::int64_t size() const;
    /// What they say about a model's inputs.
    std::vector<InputHint> hints() const;
    /// A folder's classes by number; empty for an archive. Subfolders that are all among the known names take those
    /// numbers, and ones called 0, 1, 2 … their own. Any others are numbered in the order of their names.
    Labels classes(const Labels& known) const;
    /// Pictures are decoded as they are needed, and kept while they take less than 1 GiB.
    Dataset datasetFor(const std::shared_ptr<const Model>& model, const Labels& classes,
        const PictureSettings& settings = {}, const std::optional<Shape>& pictureShape = {}) const;

private:
    std::string m_name;
    std::vector<NamedArray> m_arrays;
    std::map<std::string, QStringList> m_pictures; ///< by subfolder
};

/// What it means that Trainer::fixedBatch() is not the size that was asked for.
std::string noteOnFixedBatch(std::int64_t size);

} // namespace tensorscope
