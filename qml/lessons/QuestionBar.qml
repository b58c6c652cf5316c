import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Which question this is, help with it, and the way on.
RowLayout {
    id: bar

    required property LessonActions actions
    required property QuestionCard card
    readonly property Quiz quiz: Workbench.playground.quiz
    property bool folded: false

    spacing: 2

    IconButton {
        Layout.leftMargin: -8
        glyph: bar.folded ? "chevron-right" : "chevron-down"
        text: bar.folded ? qsTr("Show the question") : qsTr("Fold the question away")
        visible: bar.quiz.count > 0
        onClicked: bar.folded = !bar.folded
    }
    Heading {
        Layout.fillWidth: true
        text: bar.quiz.count > 1 ? qsTr("Predict · %1 of %2").arg(bar.quiz.current + 1).arg(bar.quiz.count) : bar.quiz.count > 0 ? qsTr("Predict") : ""
    }
    IconButton {
        glyph: "chevron-left"
        text: qsTr("Previous question")
        visible: !bar.folded && bar.quiz.current > 0
        onClicked: bar.quiz.current -= 1
    }
    Button {
        flat: true
        text: qsTr("Hint")
        visible: !bar.folded && bar.card.question.hasHint
        onClicked: bar.quiz.takeHint()
    }
    Button {
        flat: true
        text: qsTr("Show")
        tip: qsTr("Show the answer")
        visible: !bar.folded && bar.card.isWrong
        onClicked: bar.quiz.reveal()
    }
    Button {
        text: qsTr("Next question")
        trailingGlyph: "chevron-right"
        visible: !bar.folded && bar.card.goesOn
        onClicked: bar.card.goOn()
    }
    Button {
        action: bar.actions.next
        trailingGlyph: "chevron-right"
        visible: enabled && !bar.card.goesOn && (bar.quiz.settled || bar.quiz.count === 0)
    }
}
