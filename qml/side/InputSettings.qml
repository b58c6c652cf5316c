pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

Popover {
    id: settings

    required property inputRow input
    required property FileChooser files
    property pictureStepRow blank
    property preprocessingRow undone

    component Caption: Label {
        Layout.preferredWidth: 76
        color: Theme.muted
    }

    // On whose word a step is taken.
    component Origin: Label {
        required property preprocessingRow step

        Layout.preferredWidth: 48
        color: step.origin === "guessed" ? Theme.orange : Theme.muted
        font.pixelSize: Theme.smallSize
        text: step.origin
    }

    contentWidth: 340

    contentItem: ColumnLayout {
        spacing: Theme.gap

        Label {
            Layout.fillWidth: true
            font.weight: Font.DemiBold
            text: settings.input.name
        }
        Figure {
            Layout.fillWidth: true
            Layout.topMargin: -6
            text: `${settings.input.dtype} ${settings.input.declared}`
        }
        RowLayout {
            Button {
                Layout.fillWidth: true
                glyph: "image"
                text: qsTr("Picture, sound or array…")
                onClicked: {
                    settings.close();
                    settings.files.input(settings.input.value);
                }
            }
            Button {
                Layout.fillWidth: true
                glyph: "dice"
                objectName: "random"
                text: qsTr("Random values")
                onClicked: Workbench.inputs.chooseRandom(settings.input.value)
            }
        }
        RowLayout {
            visible: settings.input.random

            Caption {
                text: qsTr("Seed")
            }
            Stepper {
                name: qsTr("Seed")
                value: settings.input.seed
                onPicked: seed => Workbench.inputs.setSeed(settings.input.value, seed)
            }
        }
        RowLayout {
            visible: settings.input.dynamic && (settings.input.random || settings.input.isPicture)

            Caption {
                text: qsTr("Shape")
            }
            FigureField {
                Layout.fillWidth: true
                objectName: "shape"
                placeholderText: "1x3x224x224"
                text: settings.input.shape
                Accessible.name: qsTr("Shape")
                onEditingFinished: {
                    if (text !== settings.input.shape && text !== "")
                        Workbench.inputs.setShape(settings.input.value, text);
                }
            }
        }
        Column {
            id: stepRows

            Layout.fillWidth: true
            spacing: 6
            visible: settings.input.steps.length > 0

            Repeater {
                model: settings.input.steps.length

                delegate: RowLayout {
                    id: row

                    required property int index
                    readonly property pictureStepRow step: settings.input.steps[index] ?? settings.blank

                    width: stepRows.width

                    Caption {
                        text: row.step.title
                    }
                    Picker {
                        Layout.fillWidth: true
                        choices: row.step.options
                        current: row.step.current
                        objectName: `step ${row.step.name}`
                        Accessible.name: `${row.step.title}: ${text}`
                        onPicked: index => Workbench.inputs.setPictureOption(settings.input.value, row.step.name, choices[index].id)
                    }
                    Origin {
                        objectName: `origin ${row.step.name}`
                        step: settings.input.preprocessing[row.index] ?? settings.undone
                    }
                }
            }
        }
        GridLayout {
            columns: 3
            rowSpacing: 6
            visible: settings.input.isSound

            Caption {
                text: qsTr("Rate, Hz")
            }
            FigureField {
                Layout.fillWidth: true
                objectName: "sampleRate"
                text: settings.input.sampleRate
                Accessible.name: qsTr("Sample rate in hertz")
                validator: RegularExpressionValidator {
                    regularExpression: /\d{1,7}/
                }
                onEditingFinished: {
                    if (Number(text) !== settings.input.sampleRate)
                        Workbench.inputs.setSampleRate(settings.input.value, Number(text));
                }
            }
            Origin {
                step: settings.input.preprocessing[0] ?? settings.undone
            }
            Caption {
                text: qsTr("Start, s")
            }
            FigureField {
                Layout.fillWidth: true
                objectName: "start"
                text: settings.input.start
                Accessible.name: qsTr("Start in seconds")
                validator: RegularExpressionValidator {
                    regularExpression: /\d{1,7}(\.\d*)?/
                }
                onAccepted: Workbench.inputs.setStart(settings.input.value, Number(text))
            }
            Item {}
            Caption {
                text: qsTr("Features")
            }
            Label {
                Layout.fillWidth: true
                text: features.step.words
            }
            Origin {
                id: features

                step: settings.input.preprocessing[2] ?? settings.undone
            }
        }
        Hint {
            Layout.fillWidth: true
            objectName: "preprocessing"
            text: settings.input.account
            visible: text !== ""
        }
    }
}
