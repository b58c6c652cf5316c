#pragma once

#include "app/report/Card.h"
#include "app/window/inspector/Inspector.h"

namespace tensorscope {

/// In a formula's notation.
struct CardRule {
    VALUE_TYPE(CardRule, cardRule);
    VALUE_FIELD(QString, result);
    VALUE_FIELD(QString, forward);
    VALUE_FIELD(QList<tensorscope::NamedValue>, backward); ///< each gradient, and what it equals
    VALUE_FIELD(QString, words);
};

struct TileLabel {
    VALUE_TYPE(TileLabel, tileLabel);
    VALUE_FIELD(QString, symbol);
    VALUE_FIELD(QString, caption);
    VALUE_FIELD(QString, joint);
};

struct GradientShare {
    VALUE_TYPE(GradientShare, gradientShare);
    VALUE_FIELD(QString, from);
    VALUE_FIELD(QString, figure);
    VALUE_FIELD(bool, arrived);
};

struct CardPart {
    VALUE_TYPE(CardPart, cardPart);
    VALUE_FIELD(QString, title);
    VALUE_FIELD(QString, text);
    VALUE_FIELD(QList<tensorscope::TileLabel>, tiles);
    VALUE_FIELD(QList<tensorscope::GradientShare>, shares);
};

/// The card of the selected layer's backward step, and the walk through its primitives. The keys for stepping come
/// here, as inside a layer they move the card and not the pass.
class CardState : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool ready READ isReady NOTIFY changed)
    Q_PROPERTY(QString position READ position NOTIFY changed)
    Q_PROPERTY(tensorscope::CardRule rule READ rule NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::CardPart> sections READ sections NOTIFY changed)
    Q_PROPERTY(QStringList primitives READ primitives NOTIFY changed)
    Q_PROPERTY(int primitive READ primitive WRITE setPrimitive NOTIFY changed)
    Q_PROPERTY(int channel READ channel WRITE setChannel NOTIFY changed)
    Q_PROPERTY(int channels READ channels NOTIFY changed)

public:
    explicit CardState(const Collaborators& collaborators);

    Q_INVOKABLE void step();
    Q_INVOKABLE void stepBack();
    /// Opens the selected group, or goes to the first or the next of the layer's primitives.
    Q_INVOKABLE void stepInto();

    bool isReady() const { return m_card.has_value(); }
    /// The layer whose card has been asked for, or noLayer.
    LayerId layer() const { return m_layer; }
    bool isTaken() const { return m_card && m_card->taken; }
    /// Null if there is no such tile.
    const Tile* tile(int section, int index) const;
    /// "backward step 5 of 10 · 0.06 ms".
    QString position() const;
    CardRule rule() const;
    QList<CardPart> sections() const;
    QStringList primitives() const { return m_primitiveNames; }
    /// -1 for the whole layer.
    int primitive() const { return m_card ? m_card->primitive : -1; }
    void setPrimitive(int primitive);
    int channel() const { return m_card ? static_cast<int>(m_card->channel) : 0; }
    void setChannel(int channel);
    int channels() const { return m_card ? static_cast<int>(m_card->channels) : 1; }

Q_SIGNALS:
    void changed();
    void asked();

private:
    /// The selection's latest step or, if none has been taken, its first.
    LayerId layerToShow() const;
    bool hasNextPrimitive() const { return m_card && m_primitive + 1 < std::ssize(m_card->primitives); }
    void refresh();

    std::optional<Card> m_card;
    QStringList m_primitiveNames; ///< kept, because QML reads the property again for each element
    // What has been asked for.
    LayerId m_layer = noLayer;
    int m_primitive = -1;
    int m_channel = -1;
};

} // namespace tensorscope
