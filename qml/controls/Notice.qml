import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// A message that stays in place and can be copied. It is hidden while it has no text.
Rectangle {
    id: notice

    property string text
    property color accent: Theme.red
    property string glyph: "warning"
    property string actionText
    // The other answer, for a notice that asks for a decision.
    property string declineText
    property bool dismissable: true

    signal acted
    signal declined
    signal dismissed

    Layout.fillWidth: true
    implicitHeight: content.implicitHeight + 12
    border.color: Theme.tinted(accent, 0.55)
    color: Qt.tint(Theme.panel, Theme.tinted(accent, 0.1))
    radius: Theme.panelRadius
    visible: text !== ""
    Accessible.role: Accessible.AlertMessage
    Accessible.name: text

    MouseArea {
        anchors.fill: parent
    }
    RowLayout {
        id: content

        x: 12
        y: 6
        width: notice.width - 18
        spacing: 2

        IconItem {
            Layout.alignment: Qt.AlignTop
            Layout.topMargin: 6
            colour: notice.accent
            name: notice.glyph
        }
        CopyableText {
            Layout.fillWidth: true
            Layout.margins: 6
            Layout.maximumHeight: 160
            clip: true
            text: notice.text
        }
        Button {
            Layout.alignment: Qt.AlignTop
            text: notice.actionText
            visible: text !== ""
            onClicked: notice.acted()
        }
        Button {
            Layout.alignment: Qt.AlignTop
            flat: true
            text: notice.declineText
            visible: text !== ""
            onClicked: notice.declined()
        }
        IconButton {
            Layout.alignment: Qt.AlignTop
            glyph: "copy"
            text: qsTr("Copy the message")
            visible: notice.declineText === ""
            onClicked: Workbench.copy(notice.text)
        }
        IconButton {
            Layout.alignment: Qt.AlignTop
            glyph: "close"
            text: qsTr("Dismiss")
            visible: notice.dismissable
            onClicked: notice.dismissed()
        }
    }
}
