#pragma once

#include "app/media/Palette.h"
#include "app/media/Typesetting.h"

#include <QAbstractTextDocumentLayout>
#include <QTextDocument>

namespace tensorscope {

/// A lesson's Markdown, laid out with its formulas on the baseline and its pictures no wider than the column.
class ProseDocument : public QObject, public QTextObjectInterface {
    Q_OBJECT
    Q_INTERFACES(QTextObjectInterface)

public:
    struct Look {
        Palette palette;
        QColor ink;
        int pixelSize = 13;
    };
    struct Link {
        QString address; ///< of another lesson, a file URL
        int start = 0;
        int end = 0;
    };

    /// `pictureOf` gives a file's picture, or a null one while it has none.
    ProseDocument(const QString& markdown, const QString& folder, const Look& look,
        const std::function<QImage(const QString&)>& pictureOf);

    /// Lays it out, and gives its height.
    double fit(double width);
    /// `marked` is a link that has the keyboard's focus, or null.
    void paint(QPainter& painter, const QRectF& part, const Link* marked);
    const std::vector<Link>& links() const { return m_links; }
    QString linkAt(QPointF place) const { return m_document.documentLayout()->anchorAt(place); }
    /// With each formula's source and each picture's description.
    QString plainText() const;

    QSizeF intrinsicSize(QTextDocument* document, int position, const QTextFormat& format) override;
    void drawObject(QPainter* painter, const QRectF& rect, QTextDocument* document, int position,
        const QTextFormat& format) override;

private:
    enum class Place : std::uint8_t {
        Alone,
        OnBaseline, ///< with what hangs below it in the room between lines
        Centred
    };

    /// A formula, or else a picture.
    struct Inset {
        QString words;
        Typeset formula;
        QImage picture;
        Place place = Place::Alone;
    };

    QString htmlOf(Inset inset);
    /// Hands the images that stand for insets to this object, and notes the links.
    void adoptFragments();
    const Inset& insetOf(const QTextFormat& format) const;
    /// What makes an inset fit the column.
    double shrinkageOf(const Inset& inset) const;
    Place placeOf(const Typeset& formula, bool isDisplayed) const;
    /// How far above the baseline Qt centres an inset, which is its only way to let one hang below.
    double middleOfLine() const;

    Look m_look;
    std::vector<Inset> m_insets;
    std::vector<Link> m_links;
    QTextDocument m_document;
};

} // namespace tensorscope
