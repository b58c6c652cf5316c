#include "app/window/saving/Preferences.h"

#include "core/inspect/Figures.h"
#include "core/tensor/Error.h"

#include <QDir>
#include <QFileInfo>

namespace tensorscope {
namespace {

constexpr int recentCount = 8;
constexpr auto usualBudget = "4G";

} // namespace

Preferences::Preferences()
    : m_settings(QSettings::IniFormat, QSettings::UserScope, "tensorscope", "tensorscope"),
      m_dark(m_settings.value("theme").toString() != "light"),
      m_memoryBudget(m_settings.value("memoryBudget", usualBudget).toString())
{
}

void Preferences::setDark(bool dark)
{
    m_settings.setValue("theme", dark ? "dark" : "light");
    showDark(dark);
}

void Preferences::showDark(bool dark)
{
    if (std::exchange(m_dark, dark) != dark)
        Q_EMIT themeChanged();
}

void Preferences::setPresenting(bool presenting)
{
    if (std::exchange(m_presenting, presenting) != presenting)
        Q_EMIT themeChanged();
}

void Preferences::setMemoryBudget(const QString& text)
{
    m_settings.setValue("memoryBudget", text);
    useMemoryBudget(text);
}

void Preferences::useMemoryBudget(const QString& text)
{
    if (std::exchange(m_memoryBudget, text) != text)
        Q_EMIT budgetChanged();
}

std::size_t Preferences::memoryBudgetBytes() const
{
    try {
        return parseBytes(m_memoryBudget.toStdString());
    } catch (const Error&) {
        return parseBytes(usualBudget);
    }
}

double Preferences::recall(const QString& name, double usual) const
{
    constexpr int longestSide = 16384;
    const auto size = m_settings.value("layout/" + name).toInt();
    return size > 0 && size <= longestSide ? size : usual;
}

ThemeColours Preferences::colours() const
{
    const auto& p = palette();
    return {p.background, p.panel, p.raised, p.line, p.edge, p.text, p.muted, p.blue, p.orange, p.green, p.red};
}

QList<Choice> Preferences::recent() const
{
    QList<Choice> list;
    for (const auto& file : m_settings.value("recent").toStringList()) {
        const QFileInfo info(file);
        auto folder = info.path();
        if ((folder + '/').startsWith(QDir::homePath() + '/'))
            folder.replace(0, QDir::homePath().size(), "~");
        list.push_back({info.fileName(), folder, file});
    }
    return list;
}

void Preferences::remember(const QString& file)
{
    const auto path = QFileInfo(file).absoluteFilePath();
    auto files = m_settings.value("recent").toStringList();
    files.removeAll(path);
    files.prepend(path);
    m_settings.setValue("recent", files.mid(0, recentCount));
    Q_EMIT recentChanged();
}

void Preferences::forgetRecent()
{
    m_settings.remove("recent");
    Q_EMIT recentChanged();
}

} // namespace tensorscope
