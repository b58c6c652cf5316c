#pragma once

#include "core/formats/pytorch/StoredTensor.h"
#include "core/text/Json.h"

namespace tensorscope::pytorch {

using Json = nlohmann::json;

/// Beside PyTorch's own parts, a capture has notes on the model, and what PyTorch computed.
constexpr auto notesMember = "extra/tensorscope/notes.json";
constexpr auto answersMember = "extra/tensorscope/answers.json";
constexpr auto labelsMember = "extra/labels.json";

/// The parts of a .pt2, in the layouts of PyTorch 2.2 to today's. Errors do not name the file.
class ProgramFiles {
public:
    explicit ProgramFiles(const std::shared_ptr<const Source>& source);

    const Archive& archive() const { return *m_archive; }
    /// The exported program. A part that is missing is null.
    Json program() const { return jsonIn(m_program); }
    Json jsonIn(const std::string& member) const;
    /// The state_dict in its order, and the other constants.
    const std::vector<StoredTensor>& weights() const { return m_weights; }
    const std::vector<StoredTensor>& constants() const { return m_constants; }
    /// From a table of names and PyTorch's PayloadMeta.
    std::vector<StoredTensor> tensorsListed(const Json& table, const std::string& folder) const;
    /// The members that are archives themselves, in which older layouts keep their tensors.
    const std::map<std::string, std::shared_ptr<const Archive>>& innerArchives() const { return m_inner; }

private:
    std::vector<StoredTensor> tensorsOfKind(const std::string& kind, const std::string& oldMember);
    std::vector<StoredTensor> pickledIn(const std::string& member) const;

    std::shared_ptr<const Archive> m_archive;
    std::string m_program;
    std::vector<StoredTensor> m_weights;
    std::vector<StoredTensor> m_constants;
    mutable std::map<std::string, std::shared_ptr<const Archive>> m_inner;
};

/// NumPy's name for a ScalarType.
std::string typeNumbered(const Json& number);
/// A size, a stride or an offset as it was in the example; −1 if that is not known.
std::int64_t exampleOf(const Json& symbolic);
Shape examplesOf(const Json& list);

} // namespace tensorscope::pytorch
