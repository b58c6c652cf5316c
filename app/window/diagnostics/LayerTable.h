#pragma once

#include "app/window/state/Debugger.h"
#include "core/formats/Profile.h"

#include <QAbstractListModel>

namespace tensorscope {

/// Every layer with its figures, or their sums by module or by operator, sorted by any column: at first by time, the
/// slowest on top.
class LayerTable : public QAbstractListModel {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(int sortColumn READ sortColumn NOTIFY sorted)
    Q_PROPERTY(bool descending READ isDescending NOTIFY sorted)
    Q_PROPERTY(int currentRow READ currentRow NOTIFY currentRowChanged)
    /// 0 for layers, 1 for modules and 2 for operators.
    Q_PROPERTY(int grouping READ grouping WRITE setGrouping NOTIFY sorted)

public:
    enum Column : std::uint8_t {
        Order,
        Name,
        Operator,
        Output,
        Time,
        Share,
        Flops,
        Bytes,
        Parameters,
        Place,
        Backward,
        Gradient,
        Deviation,
        FlopRate,
        ByteRate,
        TheirTime,
        Columns
    };
    /// Cells has a text for each column; Portion is the time as a share of the greatest.
    enum Role : std::uint16_t { Entry = Qt::UserRole, Cells, Portion };

    LayerTable(Document& document, Selection& selection, Debugger& debugger);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    /// Sorts figures from the greatest and words from A, or the other way if it is sorted so already.
    Q_INVOKABLE void sortBy(int column);
    int sortColumn() const { return m_column; }
    bool isDescending() const { return m_descending; }
    int grouping() const { return m_grouping; }
    void setGrouping(int grouping);
    /// Its times get a column; null takes that away.
    void showProfile(std::shared_ptr<const ForeignProfile> profile);
    int currentRow() const;
    /// Selects the row that many further on.
    Q_INVOKABLE void move(int by);

Q_SIGNALS:
    void sorted();
    void currentRowChanged();

private:
    struct Row {
        EntryId entry = noEntry; ///< of a sum, that of its slowest layer
        Facts facts;
        double theirMilliseconds = 0;
        const ProfileSum* sum = nullptr;
    };

    void refresh();
    /// Sorts them if they are out of date, so a table that nobody reads costs a step nothing.
    const std::vector<Row>& rows() const;
    Row rowOf(std::span<const LayerId> layers) const;
    std::string textOf(const Row& row, Column column) const;
    double figureOf(const Row& row, Column column) const;

    Document& m_document;
    Selection& m_selection;
    Debugger& m_debugger;
    int m_rowCount = 0;
    mutable std::vector<Row> m_rows; ///< empty until they are needed
    int m_grouping = 0;
    std::vector<ProfileSum> m_sums; ///< empty until they are needed
    std::shared_ptr<const ForeignProfile> m_profile;
    Column m_column = Time;
    bool m_descending = true;
    mutable double m_longest = 0;
};

} // namespace tensorscope
