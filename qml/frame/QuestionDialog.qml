pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// The document's question. Unless there is something to fill in, the keyboard starts on Cancel.
Popover {
    id: dialog

    required property TrainingActions saving
    readonly property Prompt question: Workbench.document.question
    property var values: []

    signal editingWanted

    function answer(): void {
        question.accept(values.slice(0, fields.count));
    }
    function takeFocus(): void {
        if (visible)
            fields.count > 0 ? editingWanted() : no.forceActiveFocus();
    }

    x: Math.round((parent.width - width) / 2)
    y: Math.round((parent.height - height) / 2.5)
    closePolicy: T.Popup.NoAutoClose
    contentWidth: 420 * Theme.scale
    modal: true
    padding: 22
    visible: question.isOpen

    Connections {
        function onChanged(): void {
            settled.restart();
        }

        target: dialog.question
    }

    // The question stays until the file is written, so that a cancelled or failed save loses nothing.
    Connections {
        function onUnsavedChanged(): void {
            goingOn.restart();
        }

        enabled: dialog.visible && dialog.question.offersSaving
        target: Workbench.document
    }
    Later {
        id: goingOn

        onTriggered: {
            if (!Workbench.document.unsaved && dialog.question.offersSaving)
                dialog.answer();
        }
    }

    // The fields are made after the signal.
    Later {
        id: settled

        onTriggered: dialog.takeFocus()
    }

    T.Overlay.modal: Rectangle {
        color: Theme.tinted(Theme.shade, 0.45)
    }

    contentItem: ColumnLayout {
        spacing: 12
        Accessible.role: Accessible.Dialog
        Accessible.name: dialog.question.title
        Keys.onEscapePressed: dialog.question.decline()

        Label {
            Layout.fillWidth: true
            font.pixelSize: Theme.titleSize
            font.weight: Font.DemiBold
            objectName: "question"
            text: dialog.question.title
            wrapMode: Text.Wrap
        }
        Hint {
            Layout.fillWidth: true
            font.pixelSize: Theme.textSize
            objectName: "questionText"
            text: dialog.question.text
        }
        Hint {
            Layout.fillWidth: true
            color: Theme.red
            objectName: "savingProblem"
            text: Workbench.problem
            visible: dialog.question.offersSaving && text !== ""
        }
        Column {
            id: fieldRows

            Layout.fillWidth: true
            spacing: 12
            visible: fields.count > 0

            Repeater {
                id: fields

                model: dialog.question.fields

                delegate: RowLayout {
                    id: entry

                    required property int index
                    required property namedValue modelData

                    width: fieldRows.width
                    spacing: Theme.margin

                    Label {
                        Layout.maximumWidth: 160
                        Layout.minimumWidth: fields.count > 1 ? 110 : 0
                        text: entry.modelData.name
                    }
                    Field {
                        id: field

                        Layout.fillWidth: true
                        font.family: Theme.figureFamily
                        objectName: `answer ${entry.modelData.name}`
                        text: entry.modelData.value
                        Accessible.name: entry.modelData.name
                        onAccepted: dialog.answer()
                        onTextChanged: dialog.values[entry.index] = text

                        validator: RegularExpressionValidator {
                            regularExpression: /scalar|\d{1,9}( ?[xX×, ] ?\d{1,9})*/
                        }

                        Connections {
                            function onEditingWanted(): void {
                                field.forceActiveFocus();
                                field.selectAll();
                            }

                            enabled: entry.index === 0
                            target: dialog
                        }
                    }
                }
            }
        }
        RowLayout {
            Layout.alignment: Qt.AlignRight
            Layout.topMargin: 6
            spacing: Theme.gap

            Button {
                id: no

                objectName: "no"
                text: qsTr("Cancel")
                onClicked: dialog.question.decline()
            }
            Button {
                highlighted: !dialog.question.offersSaving
                objectName: "yes"
                text: dialog.question.yes
                onClicked: dialog.answer()
            }
            Button {
                enabled: Workbench.training.resting
                highlighted: true
                text: qsTr("Save…")
                visible: dialog.question.offersSaving
                onClicked: dialog.saving.askWhereToSave()
            }
        }
    }
}
