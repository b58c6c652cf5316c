#pragma once

#include "app/window/state/Debugger.h"

#include <QAbstractListModel>

namespace tensorscope {

/// Every layer with its figures, sorted by any column: at first by time, the slowest on top.
class LayerTable : public QAbstractListModel {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(int sortColumn READ sortColumn NOTIFY sorted)
    Q_PROPERTY(bool descending READ isDescending NOTIFY sorted)
    Q_PROPERTY(int currentRow READ currentRow NOTIFY currentRowChanged)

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
    int currentRow() const;
    /// Selects the row that many further on.
    Q_INVOKABLE void move(int by);

Q_SIGNALS:
    void sorted();
    void currentRowChanged();

private:
    void refresh();
    /// Sorts them if they are out of date, so a table that nobody reads costs a step nothing.
    const std::vector<EntryId>& rows() const;
    std::string textOf(EntryId entry, Column column) const;
    double figureOf(EntryId entry, Column column) const;

    Document& m_document;
    Selection& m_selection;
    Debugger& m_debugger;
    int m_rowCount = 0;
    mutable std::vector<EntryId> m_rows; ///< empty until they are needed
    Column m_column = Time;
    bool m_descending = true;
    mutable double m_longest = 0;
};

} // namespace tensorscope
