import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Says what is being differentiated; a click offers the other choices.
Button {
    id: button

    required property FileChooser files

    objectName: "target"
    text: Workbench.target.text
    tip: qsTr("Choose what to differentiate")
    trailingGlyph: "chevron-down"
    onClicked: choices.toggle()

    Popover {
        id: choices

        contentWidth: 320

        contentItem: ColumnLayout {
            spacing: Theme.gap

            Heading {
                text: qsTr("Differentiate")
            }
            Hint {
                Layout.fillWidth: true
                text: qsTr("Click a class on the left, or pick a cell or a channel of any tensor. Or name one:")
            }
            FigureField {
                Layout.fillWidth: true
                objectName: "cells"
                placeholderText: qsTr("logits[0, 3] or features[0, 5, :, :]")
                onAccepted: {
                    choices.close();
                    Workbench.target.chooseCells(text);
                }
            }
            Heading {
                Layout.topMargin: 6
                text: qsTr("A loss")
            }
            Field {
                Layout.fillWidth: true
                objectName: "label"
                placeholderText: qsTr("Cross-entropy for this class's name or number")
                visible: Workbench.classes.isClassifier
                onAccepted: {
                    choices.close();
                    Workbench.target.chooseLabel(text);
                }
            }
            Button {
                Layout.fillWidth: true
                glyph: "file"
                text: qsTr("Squared error against an array…")
                onClicked: {
                    choices.close();
                    button.files.target();
                }
            }
            Button {
                Layout.fillWidth: true
                glyph: "file"
                text: qsTr("Upstream gradient from an array…")
                onClicked: {
                    choices.close();
                    button.files.seed();
                }
            }
        }
    }
}
