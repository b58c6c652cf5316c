import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

Rectangle {
    id: card

    required property int index
    property quizQuestion blank
    readonly property quizQuestion question: Workbench.playground.quiz.questions[index] ?? blank
    readonly property bool isRight: question.verdict === Quiz.Right

    function takeFocus(): void {
        field.forceActiveFocus();
    }

    implicitHeight: content.implicitHeight + 24
    border.color: isRight ? Theme.tinted(Theme.green, 0.5) : Theme.line
    color: Theme.raised
    radius: Theme.panelRadius
    visible: index < Workbench.playground.quiz.questions.length

    ColumnLayout {
        id: content

        x: 12
        y: 12
        width: card.width - 24
        spacing: Theme.gap

        Prose {
            Layout.fillWidth: true
            text: card.question.ask
        }
        RowLayout {
            spacing: 6

            Field {
                id: field

                Layout.fillWidth: true
                font.family: Theme.figureFamily
                objectName: `answer ${card.index}`
                placeholderText: "Your answer"
                onAccepted: Workbench.playground.quiz.answer(card.index, text)
                onTextEdited: Workbench.playground.quiz.answer(card.index, "")
            }
            Button {
                accent: Theme.green
                checked: card.isRight
                glyph: card.isRight ? "check" : ""
                objectName: `check ${card.index}`
                text: card.isRight ? "Right" : "Check"
                onClicked: Workbench.playground.quiz.answer(card.index, field.text)
            }
            Button {
                flat: true
                text: "Show"
                visible: card.question.verdict === Quiz.Wrong
                onClicked: Workbench.playground.quiz.reveal(card.index)
            }
        }
        Prose {
            Layout.fillWidth: true
            color: card.question.verdict === Quiz.Wrong || card.question.verdict === Quiz.Unreadable ? Theme.orange : Theme.muted
            objectName: `note ${card.index}`
            text: card.question.note
        }
    }
}
