#pragma once

#include "app/window/state/Collaborators.h"

namespace tensorscope {

struct TokenChip {
    VALUE_TYPE(TokenChip, tokenChip);
    VALUE_FIELD(QString, text);
    VALUE_FIELD(QString, tip);
    VALUE_FIELD(double, weight); ///< from 0 to 1
};

/// The text that a model is given, and its tokens.
class TextInput : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool available READ isAvailable NOTIFY changed)
    Q_PROPERTY(bool chosen READ isChosen NOTIFY changed)
    Q_PROPERTY(QString words READ words NOTIFY changed)
    Q_PROPERTY(bool chat READ isChat NOTIFY changed)
    Q_PROPERTY(bool canChat MEMBER m_canChat NOTIFY changed)
    Q_PROPERTY(QString count READ count NOTIFY changed)
    Q_PROPERTY(int firstShown READ firstShown NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::TokenChip> tokens READ tokens NOTIFY changed)

public:
    explicit TextInput(const Collaborators& collaborators);

    /// Runs the model on it. An empty one changes nothing.
    Q_INVOKABLE void type(const QString& words, bool isChat);
    /// Runs the model on the text and then these tokens.
    void continueWith(const TokenIds& ids);

    /// Whether the model takes text.
    bool isAvailable() const { return m_input != noValue; }
    /// Whether it has one, and not ids from a file or at random.
    bool isChosen() const { return text().has_value(); }
    std::optional<Text> text() const;
    QString words() const { return toQt(text().value_or(Text()).words); }
    bool isChat() const { return text().value_or(Text()).isChat; }
    /// "9 tokens".
    QString count() const;
    /// Of a long text, the last. While the pass goes backward, they weigh as their embeddings' gradients do.
    QList<TokenChip> tokens() const;
    /// The position of the first of those.
    int firstShown() const;

Q_SIGNALS:
    void changed();

private:
    void choose(const Text& text);
    void refresh();
    void weigh();
    /// In tokens; 0 unless they have labels.
    int length() const;

    ValueId m_input = noValue;
    bool m_canChat = false;
    std::vector<double> m_weights;
};

} // namespace tensorscope
