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
    VALUE_FIELD(QString, label);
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

/// The card of the selected layer's step in either pass, and the walk through its primitives. The keys for stepping
/// come here, as inside a layer they move the card and not the pass.
class CardState : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool ready READ isReady NOTIFY changed)
    Q_PROPERTY(bool forward READ isForward NOTIFY changed)
    Q_PROPERTY(bool hasSums READ hasSums NOTIFY changed)
    Q_PROPERTY(QString position READ position NOTIFY changed)
    Q_PROPERTY(tensorscope::CardRule rule READ rule NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::CardPart> sections READ sections NOTIFY changed)
    Q_PROPERTY(QStringList primitives READ primitives NOTIFY changed)
    Q_PROPERTY(int primitive READ primitive WRITE setPrimitive NOTIFY changed)
    Q_PROPERTY(int channel READ channel WRITE setChannel NOTIFY changed)
    Q_PROPERTY(int channels READ channels NOTIFY changed)

public:
    CardState(const Collaborators& collaborators, Inspector& inspector);

    Q_INVOKABLE void step();
    Q_INVOKABLE void stepBack();
    /// Opens the selected group, or goes to the first or the next of the layer's primitives.
    Q_INVOKABLE void stepInto();
    /// Shows the other pass's card of the same layer.
    Q_INVOKABLE void turnOver();
    /// Selects a layer, and shows its card of one of the passes.
    void turnTo(LayerId layer, bool isForward);

    bool isReady() const { return m_card.has_value(); }
    /// The layer whose card has been asked for, or noLayer.
    LayerId layer() const { return m_layer; }
    bool isTaken() const { return m_card && m_card->taken; }
    /// Whether the card that has been asked for is of the forward pass.
    bool isForward() const { return m_looksForward || !m_debugger.goesBackward(); }
    const std::optional<Card>& card() const { return m_card; }
    /// Whether it has a tile whose cells have sums.
    bool hasSums() const;
    const QString& position() const { return m_position; }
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
    /// The selection's latest step or, if no backward one has been taken, its first.
    LayerId layerToShow() const;
    bool hasNextPrimitive() const { return m_card && m_primitive + 1 < std::ssize(m_card->primitives); }
    void refresh();

    Inspector& m_inspector;
    std::optional<Card> m_card;
    QString m_position;
    QStringList m_primitiveNames; ///< kept, because QML reads the property again for each element
    // What has been asked for.
    LayerId m_layer = noLayer;
    int m_primitive = -1;
    int m_channel = -1;
    bool m_looksForward = false; ///< during a backward pass
    bool m_isInView = false;
};

} // namespace tensorscope
