import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

T.Button {
    id: button

    // One of resources/icons, before the text, and another after it.
    property string glyph
    property string trailingGlyph
    // Quiet words before the text.
    property string prefix
    property string label: text
    property string tip: action && action.shortcut ? `${text} (${action.shortcut})` : label === "" ? text : ""
    property bool showsTip: true
    property color accent: Theme.blue
    property color glyphColour: ink
    readonly property color ink: highlighted ? Theme.panel : checked ? accent : flat && !hovered ? Theme.muted : Theme.text

    implicitWidth: Math.max(implicitHeight, implicitContentWidth + leftPadding + rightPadding)
    implicitHeight: Theme.controlHeight
    focusPolicy: Qt.TabFocus
    horizontalPadding: label === "" ? (implicitHeight - 16) / 2 : 10
    hoverEnabled: true
    opacity: enabled ? 1 : 0.4
    Accessible.name: `${prefix} ${text}`.trim()
    Keys.onReturnPressed: clicked()

    background: Rectangle {
        border.color: button.visualFocus ? Theme.text : button.flat || button.highlighted ? "transparent" : Theme.tinted(Theme.line, 0.8)
        color: button.highlighted ? button.accent : button.checked ? Theme.tinted(button.accent, 0.16) : button.flat ? "transparent" : Theme.raised
        radius: Theme.radius

        Rectangle {
            anchors.fill: parent
            color: Theme.tinted(Theme.text, button.down ? 0.14 : 0.07)
            radius: Theme.radius
            visible: button.enabled && (button.hovered || button.down)
        }
    }
    contentItem: RowLayout {
        spacing: 5

        IconItem {
            colour: button.glyphColour
            name: button.glyph
            visible: name !== ""
        }
        Label {
            color: Theme.muted
            text: button.prefix
            visible: text !== ""
        }
        Label {
            Layout.fillWidth: true
            color: button.ink
            elide: Text.ElideMiddle
            font.weight: button.highlighted ? Font.DemiBold : Font.Normal
            text: button.label
            visible: text !== ""
        }
        IconItem {
            Layout.leftMargin: -2
            Layout.rightMargin: -4
            colour: Theme.muted
            name: button.trailingGlyph
            visible: name !== ""
        }
    }

    Tip {
        text: button.tip
        visible: button.showsTip && button.hovered && !button.down && text !== ""
    }
}
