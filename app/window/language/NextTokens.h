#pragma once

#include "app/window/inspector/ClassList.h"
#include "app/window/language/TextInput.h"
#include "core/language/Transcription.h"

namespace tensorscope {

/// A language model's likeliest next tokens, and what it generates or transcribes.
class NextTokens : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool available MEMBER m_available NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::ShareRow> top MEMBER m_top NOTIFY changed)
    /// Whether those are for a mask token in the text.
    Q_PROPERTY(bool fillsBlank MEMBER m_fillsBlank NOTIFY changed)
    Q_PROPERTY(QString note MEMBER m_note NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::TokenChip> generated READ generated NOTIFY generatedChanged)
    Q_PROPERTY(int opened READ opened NOTIFY changed)
    Q_PROPERTY(int chosen READ chosen NOTIFY changed)
    Q_PROPERTY(bool generating READ isGenerating NOTIFY generatedChanged)
    Q_PROPERTY(bool transcribes MEMBER m_transcribes NOTIFY changed)
    Q_PROPERTY(QString transcript MEMBER m_transcript NOTIFY generatedChanged)

public:
    /// A transcribed token that is part of the words.
    struct Aligned {
        int position = 0; ///< among generated()
        QString label;
        TranscribedToken token;
    };

    NextTokens(const Collaborators& collaborators, TextInput& text);

    /// Goes backward from a token's logit.
    Q_INVOKABLE void differentiate(int id) { m_debugger.differentiate({.ids = {id}}); }
    /// Adds so many tokens to those that were generated.
    Q_INVOKABLE void generate(int count);
    /// A few tokens more, or a whole transcript.
    Q_INVOKABLE void goOnAWhile();
    Q_INVOKABLE void stop();
    /// Takes one of `top` in place of whatever was generated from here on, and goes on after it.
    Q_INVOKABLE void take(int row);
    /// Shows the run that predicts a generated token.
    Q_INVOKABLE void open(int position);

    QList<TokenChip> generated() const;
    std::vector<Aligned> aligned() const;
    /// The generated token that the run predicts.
    int opened() const { return static_cast<int>(m_text.text().value_or(Text()).continuation.size()); }
    bool isGenerating() const { return m_wanted > 0; }
    /// The token whose logit the backward pass is from, or else -1.
    int chosen() const;

Q_SIGNALS:
    void changed();
    void generatedChanged();

private:
    struct Step {
        TokenId id = 0;
        QString label;
        double probability = 0; ///< negative if it is not known
        std::vector<float> attention; ///< over a sound's time; empty unless it is a transcript's word
        bool isLast = false;
    };
    /// Whichever the model needs. It belongs to the engine's lane, and lasts for one go.
    struct Writer {
        std::optional<Continuer> continuer;
        std::optional<Transcriber> transcriber;

        /// With the transcript so far, if it is one.
        std::pair<Step, QString> after(TokenIds ids, Session& session, const Setup& setup, const Progress& progress);
    };

    void refresh();
    void follow();
    void goOn();

    TextInput& m_text;
    QObject m_generating; ///< owns those jobs
    bool m_available = false;
    bool m_transcribes = false;
    QString m_transcript;
    QList<ShareRow> m_top;
    bool m_fillsBlank = false;
    QString m_note;
    std::vector<Step> m_steps;
    int m_wanted = 0;
    /// What the steps are for.
    std::optional<Text> m_prompt;
    std::weak_ptr<const Model> m_model;
    Data m_heard; ///< the features of a transcript's sound
    std::shared_ptr<Writer> m_writer;
};

} // namespace tensorscope
