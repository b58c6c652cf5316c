#pragma once

#include "core/formats/Text.h"
#include "core/tensor/Error.h"

#include <flatbuffers/flatbuffers.h>

#include <cstring>
#include <optional>

namespace tensorscope::tflite {

/// Where some bytes lie in a file.
struct Stretch {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

/// A FlatBuffer whose every offset is verified as it is followed, so that it needs no generated schema.
class FlatFile {
public:
    /// A FlatBuffer is smaller than 2 GiB, but other bytes may follow it.
    explicit FlatFile(std::string_view bytes)
        : m_start(reinterpret_cast<const std::uint8_t*>(bytes.data())),
          m_size(std::min<std::size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1)),
          m_verifier(m_start, m_size, 2, UINT32_MAX), m_allowance(8 * m_size + (1U << 20U))
    {
    }

    static void expect(bool isSound)
    {
        if (!isSound)
            fail("it is cut short or damaged, as it points to a part that is not there; download or convert it again");
    }
    /// Tables may share their parts, so a small file could ask for one to be copied without end.
    void spend(std::size_t bytes)
    {
        if (bytes > m_allowance)
            fail("it repeats its parts far more often than a model does");
        m_allowance -= bytes;
    }
    /// What the offset at a place points to.
    const std::uint8_t* follow(const std::uint8_t* place)
    {
        const auto offset = m_verifier.VerifyOffset(offsetOf(place));
        expect(offset != 0);
        return place + offset;
    }
    std::size_t offsetOf(const std::uint8_t* place) const { return static_cast<std::size_t>(place - m_start); }
    const std::uint8_t* start() const { return m_start; }
    flatbuffers::Verifier& verifier() { return m_verifier; }

private:
    const std::uint8_t* m_start;
    std::size_t m_size;
    flatbuffers::Verifier m_verifier;
    std::size_t m_allowance;
};

/// A table, whose fields go by their numbers in the schema. One that is absent has no fields.
class FlatTable {
public:
    static FlatTable rootOf(FlatFile& file) { return {file, file.follow(file.start())}; }
    explicit operator bool() const { return m_table != nullptr; }

    template <typename T>
    T number(int field, T usual = 0) const
    {
        if (const auto* place = placeOf(field)) {
            FlatFile::expect(m_file->verifier().Verify(m_file->offsetOf(place), sizeof(T)));
            std::memcpy(&usual, place, sizeof(T));
        }
        return usual;
    }
    /// Where a field that it has lies.
    std::size_t offsetOf(int field) const { return m_file->offsetOf(placeOf(field)); }
    /// Of a vector's elements, which are not read.
    Stretch stretch(int field, std::size_t elementSize = 1) const
    {
        const auto* place = placeOf(field);
        if (place == nullptr)
            return {};
        const auto* vector = m_file->follow(place);
        FlatFile::expect(m_file->verifier().VerifyVectorOrString(vector, elementSize));
        return {m_file->offsetOf(vector) + sizeof(flatbuffers::uoffset_t),
            flatbuffers::ReadScalar<flatbuffers::uoffset_t>(vector) * elementSize};
    }
    /// A vector of `Stored`, each converted.
    template <typename Stored, typename T = std::int64_t>
    std::vector<T> numbers(int field) const
    {
        const auto bytes = text(field, sizeof(Stored));
        std::vector<Stored> values(bytes.size() / sizeof(Stored));
        std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(values.data()));
        return {values.begin(), values.end()};
    }
    std::string text(int field, std::size_t elementSize = 1) const
    {
        const auto [offset, size] = stretch(field, elementSize);
        m_file->spend(size);
        return {reinterpret_cast<const char*>(m_file->start()) + offset, size};
    }
    /// The same as valid UTF-8.
    std::string words(int field) const
    {
        const auto bytes = text(field);
        return decodeText(std::as_bytes(std::span(bytes)));
    }
    FlatTable table(int field) const
    {
        const auto* place = placeOf(field);
        return {*m_file, place != nullptr ? m_file->follow(place) : nullptr};
    }
    std::vector<FlatTable> tables(int field) const
    {
        constexpr auto step = sizeof(flatbuffers::uoffset_t);
        const auto [offset, size] = stretch(field, step);
        std::vector<FlatTable> all;
        for (std::size_t at = 0; at < size; at += step)
            all.push_back({*m_file, m_file->follow(m_file->start() + offset + at)});
        return all;
    }

private:
    FlatTable(FlatFile& file, const std::uint8_t* place)
        : m_file(&file), m_table(reinterpret_cast<const flatbuffers::Table*>(place))
    {
        constexpr std::size_t usualSize = 32;
        if (place == nullptr)
            return;
        file.spend(usualSize);
        FlatFile::expect(file.verifier().VerifyTableStart(place) && file.verifier().EndTable());
    }

    const std::uint8_t* placeOf(int field) const
    {
        return m_table != nullptr ? m_table->GetAddressOf(static_cast<flatbuffers::voffset_t>(4 + 2 * field)) : nullptr;
    }

    FlatFile* m_file;
    const flatbuffers::Table* m_table;
};

} // namespace tensorscope::tflite
