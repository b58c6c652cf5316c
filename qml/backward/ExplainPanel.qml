pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Which parts of the input the objective rests on.
ColumnLayout {
    id: panel

    required property FileChooser files
    readonly property list<tokenScore> tokens: Workbench.explanation.tokens

    spacing: Theme.gap

    RowLayout {
        Picker {
            Layout.fillWidth: true
            titles: [qsTr("Saliency"), qsTr("SmoothGrad"), qsTr("Integrated gradients"), qsTr("Grad-CAM")]
            current: Workbench.explanation.method
            objectName: "method"
            onPicked: index => Workbench.explanation.method = index
        }
        IconButton {
            enabled: Workbench.explanation.ready
            glyph: "export"
            text: qsTr("Export as PNG or .npy…")
            onClicked: panel.files.saveAttribution()
        }
    }
    PictureItem {
        Layout.fillHeight: true
        Layout.fillWidth: true
        Layout.maximumHeight: width
        Layout.preferredHeight: 1000
        objectName: "attribution"
        picture: Workbench.explanation.picture
        visible: panel.tokens.length === 0
    }
    ScrollArea {
        Layout.fillHeight: true
        Layout.fillWidth: true
        Layout.maximumHeight: contentHeight
        Layout.preferredHeight: 1000
        contentHeight: chips.height
        visible: panel.tokens.length > 0

        Flow {
            id: chips

            width: panel.width
            spacing: 3

            Repeater {
                model: panel.tokens

                delegate: Rectangle {
                    id: chip

                    required property tokenScore modelData

                    width: Math.floor((chips.width - 15) / 6)
                    height: 38
                    border.color: Theme.line
                    color: modelData.colour
                    radius: 4

                    SmallFigure {
                        anchors.fill: parent
                        color: chip.modelData.ink
                        horizontalAlignment: Text.AlignHCenter
                        text: `${chip.modelData.token}\n${chip.modelData.figure}`
                    }
                }
            }
        }
    }
    Legend {
        Layout.fillHeight: false
        colourScale: Workbench.explanation.legend
        visible: Workbench.explanation.ready
    }
    Hint {
        Layout.fillHeight: true
        Layout.fillWidth: true
        objectName: "explanation"
        text: Workbench.explanation.note
        verticalAlignment: Text.AlignTop
    }
}
