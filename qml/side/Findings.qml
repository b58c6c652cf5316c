import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// Boxes, key points or a mask over the input picture; a click shows it larger.
ColumnLayout {
    id: findings

    required property FileChooser files
    required property real pictureHeight
    readonly property Overlay overlay: Workbench.overlay
    readonly property var thresholds: [0.1, 0.3, 0.5, 0.7, 0.9]

    spacing: 6

    RowLayout {
        spacing: 2

        Heading {
            text: qsTr("Found")
        }
        Aside {
            Layout.fillWidth: true
            horizontalAlignment: Text.AlignRight
            objectName: "foundSummary"
            text: findings.overlay.summary
        }
        IconButton {
            implicitHeight: 22
            glyph: "tag"
            text: qsTr("Choose class names…")
            visible: findings.overlay.hasClasses
            onClicked: findings.files.classNames()
        }
    }
    T.AbstractButton {
        id: picture

        Layout.fillWidth: true
        Layout.preferredHeight: Math.min(findings.pictureHeight, findings.width / findings.overlay.aspect)
        focusPolicy: Qt.TabFocus
        hoverEnabled: true
        objectName: "found"
        Accessible.name: qsTr("%1, over the input").arg(findings.overlay.summary)
        onClicked: large.toggle()

        contentItem: OverlayItem {
            opacity: picture.hovered || picture.visualFocus ? 0.88 : 1
        }

        Tip {
            text: qsTr("Show it larger")
            visible: picture.hovered && !large.visible
        }
        Popover {
            id: large

            readonly property real side: Math.min(640, picture.Window.height - 160)

            x: picture.width + 16
            y: -120
            contentHeight: side / Math.max(1, findings.overlay.aspect)
            contentWidth: side * Math.min(1, findings.overlay.aspect)
            padding: 6

            contentItem: OverlayItem {
                objectName: "foundLarge"
            }
        }
    }
    RowLayout {
        spacing: 4

        Picker {
            Layout.fillWidth: true
            choices: findings.overlay.decodings
            current: findings.overlay.current
            objectName: "reading"
            tip: qsTr("The output that is shown")
            onPicked: index => findings.overlay.current = index
        }
        Picker {
            titles: findings.thresholds.map(each => `≥ ${Math.round(100 * each)}%`)
            current: findings.thresholds.indexOf(findings.overlay.threshold)
            objectName: "threshold"
            tip: qsTr("The least score that is shown")
            onPicked: index => findings.overlay.threshold = findings.thresholds[index]
        }
        IconButton {
            checked: findings.overlay.swapped
            glyph: "swap"
            objectName: "swapAxes"
            text: qsTr("Swap x and y")
            visible: findings.overlay.canSwap
            onClicked: findings.overlay.swapped = !findings.overlay.swapped
        }
    }
}
