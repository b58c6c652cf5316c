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
    tip: "Choose what to differentiate"
    trailingGlyph: "chevron-down"
    onClicked: choices.toggle()

    Popover {
        id: choices

        contentWidth: 320

        contentItem: ColumnLayout {
            spacing: Theme.gap

            Heading {
                text: "Differentiate"
            }
            Hint {
                Layout.fillWidth: true
                text: "Click a class on the left, or pick a cell or a channel of any tensor. Or name one:"
            }
            FigureField {
                Layout.fillWidth: true
                objectName: "cells"
                placeholderText: "logits[0, 3] or features[0, 5, :, :]"
                onAccepted: {
                    choices.close();
                    Workbench.target.chooseCells(text);
                }
            }
            Heading {
                Layout.topMargin: 6
                text: "A loss"
            }
            Field {
                Layout.fillWidth: true
                objectName: "label"
                placeholderText: "Cross-entropy for this class's name or number"
                visible: Workbench.classes.isClassifier
                onAccepted: {
                    choices.close();
                    Workbench.target.chooseLabel(text);
                }
            }
            Button {
                Layout.fillWidth: true
                glyph: "file"
                text: "Squared error against an array…"
                onClicked: {
                    choices.close();
                    button.files.target();
                }
            }
            Button {
                Layout.fillWidth: true
                glyph: "file"
                text: "Upstream gradient from an array…"
                onClicked: {
                    choices.close();
                    button.files.seed();
                }
            }
        }
    }
}
