pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

ScrollArea {
    id: page

    required property Actions actions

    function invite(card: int): void {
        if (card === 2)
            Workbench.playground.document.mode = ScriptDocument.Lessons;
        else
            Workbench.playground.document.notation = card === 1 ? ScriptDocument.JavaScript : ScriptDocument.Formulas;
    }

    contentHeight: column.y + column.height + 24

    ColumnLayout {
        id: column

        x: Math.round((page.width - width) / 2)
        y: Math.round(Math.max(24, (page.height - height) * 0.4))
        width: Math.min(760 * Theme.scale, page.width - 48)
        spacing: page.height < 760 ? 7 : 10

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
            Layout.preferredHeight: page.height < 760 ? 58 : 92
            Layout.topMargin: page.height < 760 ? 0 : 12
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
                    horizontalPadding: Theme.margin
                    objectName: "openFolder"
                    text: qsTr("Open a folder…")
                    onClicked: page.actions.files.modelFolder()
                }
                Label {
                    color: Theme.muted
                    text: qsTr("or drop ONNX, PyTorch, GGUF, Hugging Face or TensorFlow.js here")
                }
            }
        }
        Heading {
            Layout.topMargin: Theme.margin
            text: qsTr("Playground")
        }
        RowLayout {
            spacing: 12

            Repeater {
                model: [{title: qsTr("Type a formula"), example: "y = tanh(w*x + b)"}, {title: qsTr("Write a script"), example: "x.matmul(w).backward()"}, {title: qsTr("Take a lesson"), example: qsTr("from the chain rule on")}]

                delegate: InvitationCard {
                    required property int index
                    required property var modelData

                    Layout.fillWidth: true
                    Layout.preferredWidth: 1
                    example: modelData.example
                    text: modelData.title
                    onClicked: page.invite(index)
                }
            }
        }
        Heading {
            Layout.topMargin: Theme.margin
            text: qsTr("Samples")
        }
        GridLayout {
            columnSpacing: 12
            columns: 2
            rowSpacing: page.height < 760 ? 7 : 12

            Repeater {
                model: Workbench.document.samples

                delegate: SampleCard {
                    required property int index
                    required property namedPicture modelData

                    Layout.columnSpan: index % 2 === 0 && index + 1 === Workbench.document.samples.length ? 2 : 1
                    Layout.fillWidth: true
                    Layout.preferredWidth: 1
                    compact: page.height < 760
                    objectName: `sample ${index}`
                    sample: modelData
                    onClicked: Workbench.document.openSample(index)
                }
            }
        }
        Heading {
            Layout.topMargin: Theme.margin
            text: qsTr("Recent")
            visible: recent.count > 0
        }
        Grid {
            columnSpacing: 12
            columns: 2
            rowSpacing: 2

            Repeater {
                id: recent

                model: Workbench.preferences.recent

                delegate: ListRow {
                    id: row

                    required property choice modelData

                    width: (column.width - 12) / 2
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
    }
}
