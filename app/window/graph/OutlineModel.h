#pragma once

#include "app/window/state/Collaborators.h"

#include <QAbstractListModel>

namespace tensorscope {

/// The outline as rows: its open groups as a tree or, during a search, the matches.
class OutlineModel : public QAbstractListModel, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QString query READ query WRITE setQuery NOTIFY matchesChanged)
    Q_PROPERTY(QString mistake MEMBER m_mistake NOTIFY matchesChanged)
    Q_PROPERTY(bool hasFields MEMBER m_hasFields NOTIFY matchesChanged)
    Q_PROPERTY(int matchCount READ matchCount NOTIFY matchesChanged)
    Q_PROPERTY(int currentRow READ currentRow NOTIFY currentRowChanged)

public:
    enum Role : std::uint16_t {
        Entry = Qt::UserRole,
        Label,
        Depth,
        IsGroup,
        Expanded,
        Figure,
        HasBreakpoint,
        Troubled
    };

    explicit OutlineModel(const Collaborators& collaborators);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    const QString& query() const { return m_query; }
    /// An entry matches if its path, name or operator has every word of the query, in any case, and its fields hold.
    void setQuery(const QString& query);
    /// Nothing without a query.
    const std::optional<std::set<EntryId>>& matches() const { return m_matches; }
    int matchCount() const { return m_matches ? static_cast<int>(m_matches->size()) : -1; }
    /// The selection's row, or -1.
    int currentRow() const;
    /// Selects the row that many further on. Matches wrap round.
    Q_INVOKABLE void move(int rows);

Q_SIGNALS:
    void matchesChanged();
    void currentRowChanged();

private:
    std::vector<EntryId> wantedRows() const;
    void search();
    void updateRows();
    void repaint();

    std::vector<EntryId> m_rows; ///< ascending
    QString m_query;
    QString m_mistake; ///< why the query cannot be read
    bool m_hasFields = false;
    std::vector<std::string> m_haystacks; ///< by entry, made for the first search
    std::optional<std::set<EntryId>> m_matches;
};

} // namespace tensorscope
