pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

ScrollArea {
    id: page

    required property Actions actions

    readonly property bool compact: height < 760
    readonly property var samples: Array.from(Workbench.document.samples)

    component SampleCard: StartCard {
        required property var modelData

        compact: page.compact
        glyph: modelData.glyph
        hasWalkthrough: modelData.walkthrough !== ""
        note: modelData.description
        objectName: `sample ${modelData.index}`
        picture: modelData.picture
        showsPicture: glyph === ""
        text: modelData.title
        onClicked: Workbench.document.openSample(modelData.index)
        onWalkthroughWanted: page.actions.walkthroughRequested(modelData.walkthrough)
    }

    contentHeight: column.y + column.height + 24

    ColumnLayout {
        id: column

        x: Math.round((page.width - width) / 2)
        y: Math.round(Math.max(24, (page.height - height) * 0.4))
        width: Math.min(820 * Theme.scale, page.width - 48)
        spacing: page.compact ? 7 : 10

        Label {
            font.pixelSize: Theme.displaySize
            font.weight: Font.DemiBold
            text: qsTr("Look inside a neural network")
        }
        Label {
            color: Theme.muted
            font.pixelSize: Theme.leadSize
            text: qsTr("Open a model, run it, and see every layer's tensors and time.")
        }
        Rectangle {
            Layout.fillWidth: true
            Layout.preferredHeight: page.compact ? 52 : 76
            Layout.topMargin: page.compact ? 0 : 12
            border.color: Theme.line
            color: Theme.tinted(Theme.blue, 0.04)
            radius: Theme.cardRadius

            RowLayout {
                anchors.centerIn: parent
                spacing: 12

                Button {
                    Layout.preferredHeight: 34
                    action: page.actions.open
                    glyph: "open"
                    highlighted: true
                    horizontalPadding: Theme.margin
                }
                Button {
                    Layout.preferredHeight: 34
                    action: page.actions.openFolder
                    horizontalPadding: Theme.margin
                    objectName: "openFolder"
                }
                Label {
                    color: Theme.muted
                    text: qsTr("or drop ONNX, PyTorch, Hugging Face, GGUF, TFLite, Keras or TF.js here")
                }
            }
        }
        Grid {
            columnSpacing: 12
            columns: 3
            rowSpacing: 2
            visible: recent.count > 0

            Repeater {
                id: recent

                // The File menu has them all.
                model: Array.from(Workbench.preferences.recent).slice(0, page.compact ? 3 : 6)

                delegate: ListRow {
                    id: row

                    required property var modelData

                    width: (column.width - 24) / 3
                    focusPolicy: Qt.TabFocus
                    objectName: `recent ${modelData.title}`
                    Accessible.name: modelData.title
                    onClicked: Workbench.open(modelData.id)

                    contentItem: RowLayout {
                        spacing: Theme.gap

                        IconItem {
                            colour: Theme.muted
                            name: "file"
                        }
                        Label {
                            Layout.maximumWidth: row.width * 0.6
                            elide: Text.ElideMiddle
                            text: row.modelData.title
                        }
                        Aside {
                            Layout.fillWidth: true
                            elide: Text.ElideLeft
                            text: row.modelData.note
                        }
                    }
                }
            }
        }
        Heading {
            Layout.topMargin: Theme.margin
            text: qsTr("Start with a job")
        }
        GridLayout {
            columnSpacing: 12
            columns: 2
            rowSpacing: page.compact ? 7 : 12

            Repeater {
                model: page.samples.filter(each => each.walkthrough !== "")

                delegate: SampleCard {}
            }
            StartCard {
                compact: page.compact
                glyph: "present"
                hasWalkthrough: true
                note: qsTr("From the chain rule to transformers. Teach it in large type, and hand it out as a web page.")
                text: qsTr("Take or give a lesson")
                onClicked: Workbench.playground.document.mode = ScriptDocument.Lessons
                onWalkthroughWanted: page.actions.walkthroughRequested("give-a-ten-minute-lecture-on-backpropagation")
            }
        }
        Heading {
            Layout.topMargin: Theme.margin
            text: qsTr("Samples")
        }
        RowLayout {
            spacing: 12

            Repeater {
                model: page.samples.filter(each => each.walkthrough === "")

                delegate: SampleCard {}
            }
        }
        Heading {
            Layout.topMargin: Theme.margin
            text: qsTr("Playground")
        }
        RowLayout {
            spacing: 12

            Repeater {
                model: [[qsTr("Type a formula"), "y = tanh(w*x + b)", ScriptDocument.Formulas], [qsTr("Write a script"), "x.matmul(w).backward()", ScriptDocument.JavaScript], [qsTr("Write PyTorch"), "F.mse_loss(y, t).backward()", ScriptDocument.Python]]

                delegate: StartCard {
                    required property var modelData

                    compact: page.compact
                    example: modelData[1]
                    text: modelData[0]
                    onClicked: Workbench.playground.document.notation = modelData[2]
                }
            }
        }
    }
}
