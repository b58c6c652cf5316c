import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

T.TextField {
    id: field

    property string glyph

    implicitWidth: 120
    implicitHeight: Theme.controlHeight
    color: Theme.text
    font.family: Theme.textFamily
    font.pixelSize: Theme.textSize
    leftPadding: glyph === "" ? Theme.gap : 30
    rightPadding: Theme.gap
    selectByMouse: true
    selectedTextColor: Theme.text
    selectionColor: Theme.textSelection
    verticalAlignment: TextInput.AlignVCenter
    Accessible.name: placeholderText

    background: Rectangle {
        border.color: field.activeFocus ? Theme.blue : Theme.line
        color: Theme.background
        radius: Theme.radius

        IconItem {
            anchors.verticalCenter: parent.verticalCenter
            x: Theme.gap
            colour: Theme.muted
            name: field.glyph
        }
        Label {
            anchors.fill: parent
            anchors.leftMargin: field.leftPadding
            color: Theme.muted
            text: field.placeholderText
            visible: field.length === 0
        }
    }
}
