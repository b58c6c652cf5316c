#pragma once

#include "app/window/graph/GraphState.h"
#include "app/window/inspector/Inspector.h"
#include "app/window/language/NextTokens.h"

namespace tensorscope {

/// A table with a row for each block of a language model.
struct BlockTable {
    struct Cell {
        QString text;
        double shade = 0; ///< from −1 to 1
        QString tip;
    };

    QStringList columns;
    std::vector<std::vector<Cell>> rows;
    /// By row: the layer that a click on a head shows, and the tensor that one on any other column does.
    std::vector<LayerId> attention;
    std::vector<ValueId> results;
    int heads = 0; ///< the first so many columns
    bool hasTokens = false; ///< whether its cells hold tokens, and not figures
    bool isSigned = false; ///< whether it has the heatmaps' colours: orange above zero, and blue below
    QList<ShareRow> topHeads; ///< the heads with the greatest figures, numbered row by row
    QString caption;
    std::map<EntryId, std::string> predictions; ///< as GraphScene has them
};

/// The lens, the heads and patching. Only the one that is on show is worked out.
class BlockMaps : public QObject, private Collaborators {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("The workbench has them")
    Q_PROPERTY(QStringList pages READ pages NOTIFY pagesChanged)
    Q_PROPERTY(QString page MEMBER m_page NOTIFY asked)
    /// A position in questions().
    Q_PROPERTY(int question MEMBER m_question NOTIFY asked)
    Q_PROPERTY(QStringList questions READ questions NOTIFY pagesChanged)
    /// The token that the last of those is about.
    Q_PROPERTY(int key MEMBER m_key NOTIFY asked)
    Q_PROPERTY(QString source MEMBER m_source NOTIFY asked)
    Q_PROPERTY(bool byHead MEMBER m_byHead NOTIFY asked)
    Q_PROPERTY(bool exact MEMBER m_exact NOTIFY asked)
    Q_PROPERTY(QString caption READ caption NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::ShareRow> topHeads READ topHeads NOTIFY changed)
    Q_PROPERTY(QString note MEMBER m_note NOTIFY changed)

public:
    BlockMaps(const Collaborators& collaborators, NextTokens& next, Inspector& inspector, GraphState& graph);

    /// Those of "Lens", "Heads" and "Patching" that the model has.
    QStringList pages() const;
    QStringList questions() const;
    const BlockTable& table() const { return m_table; }
    QString caption() const { return m_table.caption; }
    QList<ShareRow> topHeads() const { return m_table.topHeads; }
    /// Shows a cell's head or block in the inspector.
    void show(int row, int column);

Q_SIGNALS:
    void pagesChanged();
    void asked();
    void changed();

private:
    /// In the order of their names.
    enum class Page : std::uint8_t { Lens, Heads, Patching };

    /// What a table is for.
    struct Subject {
        Setup setup;
        Page page = Page::Lens;
        TokenId token = -1;
        int question = 0;
        int key = 0;
        QString source;
        bool isByHead = false;
        bool isExact = false;

        bool operator==(const Subject&) const = default;
    };

    static BlockTable tableOf(
        const Subject& subject, Session& session, const Snapshot& snapshot, const Progress& progress);
    void refresh();
    void publish(BlockTable table, const QString& note = {});
    void showFirstHeads();
    /// Of the selected layer, with its last token picked.
    void showHead(int head);

    NextTokens& m_next;
    Inspector& m_inspector;
    GraphState& m_graph;
    QString m_page;
    int m_question = 0;
    int m_key = 0;
    QString m_source;
    bool m_byHead = false;
    bool m_exact = true; ///< as the estimate can have the wrong sign
    bool m_isFresh = false; ///< whether the model has not yet run
    Subject m_subject; ///< of the table, or of the job under way
    BlockTable m_table;
    QString m_note;
};

} // namespace tensorscope
