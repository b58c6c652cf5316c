pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The current question. Its explanation stays until the learner goes on.
Rectangle {
    id: card

    readonly property Quiz quiz: Workbench.playground.quiz
    readonly property quizQuestion question: quiz.question
    readonly property bool isRight: question.verdict === Quiz.Right
    readonly property bool isWrong: question.verdict === Quiz.Wrong
    readonly property bool hasChoices: question.choices.length > 0
    readonly property bool goesOn: quiz.settled && quiz.current + 1 < quiz.count
    // What is being typed gives way only when this changes.
    readonly property string kept: `${quiz.current} ${quiz.count} ${question.typed}`

    function takeFocus(): void {
        (hasChoices ? choices.itemAt(0) : field).forceActiveFocus(Qt.TabFocusReason);
    }
    function goOn(): void {
        quiz.current += 1;
        takeFocus();
    }
    // Giving a right answer again goes on, so that Return leads through a lesson.
    function submit(answer: string): void {
        if (goesOn && answer === question.typed)
            goOn();
        else
            quiz.answer(answer);
    }

    implicitHeight: content.implicitHeight + 2 * content.y
    border.color: isRight ? Theme.tinted(Theme.green, 0.5) : Theme.line
    color: Theme.raised
    radius: Theme.panelRadius
    Accessible.role: Accessible.Grouping
    Accessible.name: qsTr("Question %1 of %2").arg(quiz.current + 1).arg(quiz.count)
    onKeptChanged: field.text = question.typed

    Column {
        id: content

        x: 12
        y: 10
        width: card.width - 2 * x
        spacing: Theme.gap

        Prose {
            width: content.width
            markdown: card.question.ask
            objectName: "ask"
        }
        Column {
            spacing: 4
            visible: card.hasChoices

            Repeater {
                id: choices

                model: card.question.choices.length

                delegate: ChoiceButton {
                    required property int index
                    readonly property bool isChosen: card.question.typed === letter

                    width: content.width
                    isRight: isChosen && card.quiz.settled
                    isWrong: isChosen && card.isWrong
                    letter: String.fromCharCode(65 + index)
                    markdown: card.question.choices[index] ?? ""
                    objectName: `choice ${letter}`
                    // The others make room for the explanation.
                    visible: isChosen || card.question.note === "" || !card.quiz.settled
                    onClicked: card.submit(letter)
                }
            }
        }
        RowLayout {
            width: content.width
            spacing: 6
            visible: !card.hasChoices

            Field {
                id: field

                Layout.fillWidth: true
                font.family: Theme.figureFamily
                objectName: `answer ${card.quiz.current}`
                placeholderText: qsTr("Your answer")
                onAccepted: card.submit(text)
                onTextEdited: card.quiz.reopen()
            }
            Button {
                accent: Theme.green
                checked: card.isRight
                glyph: card.isRight ? "check" : ""
                objectName: `check ${card.quiz.current}`
                text: card.isRight ? qsTr("Right") : qsTr("Check")
                onClicked: card.quiz.answer(field.text)
            }
        }
        Label {
            width: content.width
            color: Theme.red
            objectName: "verdict"
            text: card.question.message
            visible: text !== ""
            wrapMode: Text.Wrap
            Accessible.role: Accessible.AlertMessage
        }
        Prose {
            width: content.width
            markdown: card.question.note
            objectName: "note"
        }
    }
}
