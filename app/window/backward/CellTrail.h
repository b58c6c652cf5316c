#pragma once

#include "app/report/CellSums.h"
#include "app/window/backward/CardState.h"

namespace tensorscope {

struct SumFactor {
    VALUE_TYPE(SumFactor, sumFactor);
    VALUE_FIELD(QString, joint);
    VALUE_FIELD(QString, name);
    VALUE_FIELD(QString, figure);
    VALUE_FIELD(bool, isGradient);
    VALUE_FIELD(int, link); ///< for CellTrail::follow(); -1 for a plain number
};

/// The head of a sum, one of its terms, or the terms that are left out.
struct SumRow {
    VALUE_TYPE(SumRow, sumRow);
    VALUE_FIELD(bool, isHead);
    VALUE_FIELD(QString, text);
    VALUE_FIELD(QList<tensorscope::SumFactor>, factors);
    VALUE_FIELD(QString, figure);
    VALUE_FIELD(bool, isGradient);
    VALUE_FIELD(QString, spoken); ///< a head's whole sum
};

/// The sum of the card's cell that is pointed at or picked, and the way from term to term that led to it.
class CellTrail : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QList<tensorscope::SumRow> rows MEMBER m_rows NOTIFY changed)
    Q_PROPERTY(QString refusal READ refusal NOTIFY changed)
    Q_PROPERTY(bool shown READ isShown NOTIFY changed)
    /// How many cells have been picked in a row; 0 while one is only pointed at.
    Q_PROPERTY(int length READ length NOTIFY changed)
    Q_PROPERTY(bool canShowInspected READ canShowInspected NOTIFY inspectedChanged)

public:
    CellTrail(const Collaborators& collaborators, CardState& card, Inspector& inspector);

    /// Shows a cell's sum until the pointer leaves.
    void point(const std::optional<CardCell>& cell);
    /// Begins a trail.
    void pick(const CardCell& cell);
    /// Goes on to where a factor was made or, for an input or a weight, shows it in the inspector.
    Q_INVOKABLE void follow(int link);
    /// Rings a factor's cell on the card; -1 for none.
    Q_INVOKABLE void ring(int link);
    Q_INVOKABLE void goBack();
    Q_INVOKABLE void close();
    /// Begins a trail at the inspector's picked cell, or at its gradient.
    Q_INVOKABLE void showInspected(bool ofGradient);
    /// Saves the card, with the sum that is shown, as SVG or PNG.
    Q_INVOKABLE void saveCard(const QString& file, bool dark);

    /// With the sum's cells lit. Null if there is no such tile.
    const Tile* tile(int section, int index) const;
    /// The position in a tile's tensor that is ringed, or -1.
    std::int64_t ringedIn(const Tile& tile) const;
    bool isShown() const { return m_sum.has_value(); }
    QString refusal() const { return m_sum ? toQt(m_sum->refusal) : QString(); }
    int length() const { return static_cast<int>(m_trail.size()); }
    bool canShowInspected() const;

Q_SIGNALS:
    void changed();
    void ringed();
    void inspectedChanged();

private:
    const std::optional<Card>& marked() const { return m_marked ? m_marked : m_card.card(); }
    /// Turns to the card of the trail's last cell.
    void arrive();
    void takeNewCard();
    void refresh();
    void show(std::optional<CellSum> sum, std::optional<Card> marked);

    CardState& m_card;
    Inspector& m_inspector;
    std::vector<CardCell> m_trail;
    std::optional<CardCell> m_pointed;
    /// Made and used on the engine's lane; null while the card is out of date.
    std::shared_ptr<std::optional<CellSums>> m_sums;
    std::optional<CellSum> m_sum;
    std::optional<Card> m_marked;
    QList<SumRow> m_rows;
    std::vector<FactorText> m_links;
    std::optional<CardCell> m_ringed;
};

} // namespace tensorscope
