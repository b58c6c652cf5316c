import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// One of a question's choices.
T.AbstractButton {
    id: choice

    required property string letter
    required property string markdown
    property bool isRight: false
    property bool isWrong: false
    readonly property color accent: isRight ? Theme.green : isWrong ? Theme.red : Theme.muted

    implicitHeight: Math.max(Theme.controlHeight, implicitContentHeight + topPadding + bottomPadding)
    focusPolicy: Qt.StrongFocus
    horizontalPadding: Theme.gap
    hoverEnabled: true
    verticalPadding: 3
    Accessible.role: Accessible.RadioButton
    Accessible.checked: isRight || isWrong
    Accessible.name: qsTr("%1: %2").arg(letter).arg(words.text)
    Keys.onReturnPressed: clicked()

    background: Rectangle {
        border.color: choice.visualFocus ? Theme.text : choice.isRight || choice.isWrong ? choice.accent : Theme.line
        color: choice.isRight ? Theme.tinted(Theme.green, 0.12) : choice.hovered ? Theme.hover : Theme.panel
        radius: Theme.radius
    }
    contentItem: RowLayout {
        spacing: Theme.gap

        Label {
            color: choice.accent
            font.family: Theme.figureFamily
            text: choice.letter
        }
        Prose {
            id: words

            Layout.fillWidth: true
            markdown: choice.markdown
        }
        IconItem {
            colour: choice.accent
            name: choice.isRight ? "check" : choice.isWrong ? "close" : ""
        }
    }
}
