#pragma once

#include <QFile>
#include <QString>

#include <filesystem>
#include <string_view>

namespace tensorscope {

/// Core's text is UTF-8.
inline QString toQt(std::string_view text)
{
    return QString::fromUtf8(QByteArrayView(text));
}

/// With a capital and a full stop.
inline QString asSentence(const QString& words)
{
    return words.left(1).toUpper() + words.mid(1) + '.';
}

inline std::filesystem::path toPath(const QString& file)
{
    return QFile::encodeName(file).toStdString();
}

inline QString fromPath(const std::filesystem::path& path)
{
    return QFile::decodeName(path.c_str());
}

} // namespace tensorscope
