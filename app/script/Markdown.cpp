#include "app/script/Markdown.h"

#include <QDir>
#include <QUrl>
#include <md4c.h>

#include <map>
#include <optional>

namespace tensorscope {

namespace {

QString textOfAttribute(const MD_ATTRIBUTE& attribute)
{
    return QString::fromUtf8(attribute.text, attribute.size).replace("&amp;", "&");
}

/// The file that an address names in or below a folder, following links; empty if there is none.
QString fileBelow(const QString& folder, const QString& address)
{
    const QUrl url(address);
    if (folder.isEmpty() || !url.isRelative() || !url.authority().isEmpty() || QDir::isAbsolutePath(url.path()))
        return {};
    const auto file = QDir::cleanPath(QDir(folder).absoluteFilePath(url.path()));
    auto root = QFileInfo(folder).canonicalFilePath();
    root += root.endsWith('/') ? "" : "/";
    return QFileInfo(file).isFile() && QFileInfo(file).canonicalFilePath().startsWith(root) ? file : QString();
}

QString tagOfBlock(MD_BLOCKTYPE type, const void* detail)
{
    static const std::map<MD_BLOCKTYPE, QString> tags{{MD_BLOCK_QUOTE, "blockquote"}, {MD_BLOCK_UL, "ul"},
        {MD_BLOCK_OL, "ol"}, {MD_BLOCK_LI, "li"}, {MD_BLOCK_HR, "hr"}, {MD_BLOCK_CODE, "pre"}, {MD_BLOCK_P, "p"},
        {MD_BLOCK_TABLE, "table"}, {MD_BLOCK_THEAD, "thead"}, {MD_BLOCK_TBODY, "tbody"}, {MD_BLOCK_TR, "tr"},
        {MD_BLOCK_TH, "th"}, {MD_BLOCK_TD, "td"}};
    if (type == MD_BLOCK_H)
        return QString("h%1").arg(static_cast<const MD_BLOCK_H_DETAIL*>(detail)->level);
    return tags.contains(type) ? tags.at(type) : QString();
}

QString attributesOfBlock(MD_BLOCKTYPE type, const void* detail)
{
    if (type == MD_BLOCK_OL)
        return QString(R"( start="%1")").arg(static_cast<const MD_BLOCK_OL_DETAIL*>(detail)->start);
    if (type != MD_BLOCK_TH && type != MD_BLOCK_TD)
        return {};
    const auto align = static_cast<const MD_BLOCK_TD_DETAIL*>(detail)->align;
    return QString(R"( align="%1")")
        .arg(align == MD_ALIGN_RIGHT       ? "right"
                : align == MD_ALIGN_CENTER ? "center"
                                           : "left");
}

class HtmlOfMarkdown {
public:
    HtmlOfMarkdown(const QString& markdown, const MarkdownReader& reader)
        : m_source(markdown.toUtf8()), m_reader(reader)
    {
    }

    QString write()
    {
        const MD_PARSER parser{.flags = MD_FLAG_NOHTML | MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH | MD_FLAG_LATEXMATHSPANS
                | MD_FLAG_PERMISSIVEURLAUTOLINKS,
            .enter_block = callback<&HtmlOfMarkdown::enterBlock>,
            .leave_block = callback<&HtmlOfMarkdown::leaveBlock>,
            .enter_span = callback<&HtmlOfMarkdown::enterSpan>,
            .leave_span = callback<&HtmlOfMarkdown::leaveSpan>,
            .text = [](MD_TEXTTYPE type, const MD_CHAR* text, MD_SIZE size, void* self) {
                static_cast<HtmlOfMarkdown*>(self)->addText(type, {text, size});
                return 0;
            }};
        md_parse(m_source.constData(), static_cast<MD_SIZE>(m_source.size()), &parser, this);
        if (m_thrown)
            std::rethrow_exception(m_thrown);
        return m_html.remove("<p></p>");
    }

private:
    /// What the reader's functions throw must not pass through md4c.
    template <auto Handle, typename Type>
    static int callback(Type type, void* detail, void* opaque)
    {
        auto& self = *static_cast<HtmlOfMarkdown*>(opaque);
        try {
            (self.*Handle)(type, detail);
        } catch (...) {
            self.m_thrown = std::current_exception();
        }
        return self.m_thrown ? -1 : 0;
    }

    void enterBlock(MD_BLOCKTYPE type, const void* detail)
    {
        m_isInParagraph = type == MD_BLOCK_P;
        if (const auto tag = tagOfBlock(type, detail); !tag.isEmpty())
            m_html += '<' + tag + attributesOfBlock(type, detail) + '>';
    }

    void leaveBlock(MD_BLOCKTYPE type, const void* detail)
    {
        m_isInParagraph = false;
        if (type == MD_BLOCK_CODE && m_html.endsWith('\n'))
            m_html.chop(1);
        if (const auto tag = tagOfBlock(type, detail); !tag.isEmpty() && type != MD_BLOCK_HR)
            m_html += "</" + tag + '>';
    }

    void enterSpan(MD_SPANTYPE type, const void* detail)
    {
        static const std::map<MD_SPANTYPE, QString> tags{
            {MD_SPAN_EM, "em"}, {MD_SPAN_STRONG, "strong"}, {MD_SPAN_CODE, "code"}, {MD_SPAN_DEL, "s"}};
        m_closings.emplace_back();
        if (m_gathered)
            return;
        if (tags.contains(type)) {
            m_html += '<' + tags.at(type) + '>';
            m_closings.back() = "</" + tags.at(type) + '>';
        } else if (type != MD_SPAN_A) {
            m_gathered.emplace();
            m_gatheringDepth = m_closings.size();
        } else if (const auto address = addressOf(textOfAttribute(static_cast<const MD_SPAN_A_DETAIL*>(detail)->href));
            !address.isEmpty()) {
            m_html += "<a href=\"" + address.toHtmlEscaped() + "\">";
            m_closings.back() = "</a>";
        }
    }

    void leaveSpan(MD_SPANTYPE type, const void* detail)
    {
        const bool endsGathering = m_gathered && m_closings.size() == m_gatheringDepth;
        m_html += m_closings.takeLast();
        if (!endsGathering)
            return;
        const auto text = std::exchange(m_gathered, {}).value_or(QString());
        if (type == MD_SPAN_IMG)
            addPicture(textOfAttribute(static_cast<const MD_SPAN_IMG_DETAIL*>(detail)->src), text);
        else
            addFormula(text, type == MD_SPAN_LATEXMATH_DISPLAY);
    }

    void addText(MD_TEXTTYPE type, QByteArrayView bytes)
    {
        const auto text = type == MD_TEXT_NULLCHAR ? QString(QChar::ReplacementCharacter) : QString::fromUtf8(bytes);
        if (std::less_equal()(m_source.cbegin(), bytes.begin()) && std::less_equal()(bytes.end(), m_source.cend()))
            m_textEnd = bytes.end() - m_source.cbegin();
        if (m_gathered)
            *m_gathered += text;
        else
            m_html += type == MD_TEXT_BR ? "<br>" : type == MD_TEXT_ENTITY ? text : text.toHtmlEscaped();
    }

    QString addressOf(const QString& given) const
    {
        const QUrl url(given);
        if (url.isValid() && QStringList{"http", "https", "mailto"}.contains(url.scheme()))
            return url.toString(QUrl::FullyEncoded);
        if (const auto file = fileBelow(m_reader.folder, given); file.endsWith(".md", Qt::CaseInsensitive))
            return m_reader.lesson ? m_reader.lesson(file) : QString();
        refuse("the link to " + given + " leads to no web page and no lesson in the folder");
        return {};
    }

    void addPicture(const QString& given, const QString& description)
    {
        const auto file = fileBelow(m_reader.folder, given);
        if (file.isEmpty())
            refuse("the picture " + given + " is not in the lesson's folder");
        const auto html = !file.isEmpty() && m_reader.picture ? m_reader.picture(file, description) : QString();
        m_html += html.isEmpty() ? '[' + (description.isEmpty() ? given : description).toHtmlEscaped() + ']' : html;
    }

    void addFormula(const QString& latex, bool isDisplayed)
    {
        // As in Pandoc, these are prices: "$5 or $6", "$5-$6".
        const auto follower = QLatin1Char(m_textEnd + 1 < m_source.size() ? m_source.at(m_textEnd + 1) : ' ');
        if (!isDisplayed && (latex.isEmpty() || latex != latex.trimmed() || QChar(follower).isDigit())) {
            m_html += '$' + latex.toHtmlEscaped() + '$';
            return;
        }
        auto html = m_reader.formula ? m_reader.formula(latex.trimmed(), isDisplayed) : QString();
        if (html.isEmpty())
            html = "<code>" + latex.trimmed().toHtmlEscaped() + "</code>";
        if (isDisplayed && m_closings.isEmpty()) {
            html = R"(<div class="formula" align="center">)" + html + "</div>";
            html = m_isInParagraph ? "</p>" + html + "<p>" : html;
        }
        m_html += html;
    }

    void refuse(const QString& message) const
    {
        if (m_reader.refused)
            m_reader.refused(message);
    }

    const QByteArray m_source;
    const MarkdownReader& m_reader;
    QString m_html;
    QStringList m_closings; ///< of the spans that are open
    std::optional<QString> m_gathered; ///< a formula's source or a picture's description, while it is read
    qsizetype m_gatheringDepth = 0;
    qsizetype m_textEnd = 0; ///< where in the source the latest text ended
    bool m_isInParagraph = false;
    std::exception_ptr m_thrown;
};

} // namespace

QString htmlOfMarkdown(const QString& markdown, const MarkdownReader& reader)
{
    return HtmlOfMarkdown(markdown, reader).write();
}

} // namespace tensorscope
