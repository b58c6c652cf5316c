pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Changes the inspector's tensor, and the selected layer's attributes.
Popover {
    id: editor

    required property ChangeActions actions
    readonly property ChangeList changes: Workbench.changes
    readonly property list<namedValue> attributes: visible ? changes.attributes : []

    component Entry: FigureField {
        Layout.fillWidth: true
    }
    component Caption: Label {
        Layout.preferredWidth: 104 * Theme.scale
        color: Theme.muted
        elide: Text.ElideMiddle
    }

    contentWidth: 300 * Theme.scale

    onOpened: {
        changes.showEditedValues();
        (changes.canChangeTensor ? factor : name).forceActiveFocus();
    }

    contentItem: ColumnLayout {
        spacing: Theme.gap

        ColumnLayout {
            spacing: 6
            visible: editor.changes.canChangeTensor

            Heading {
                Layout.fillWidth: true
                text: qsTr("Change %1").arg(editor.changes.part)
            }
            Figure {
                Layout.fillWidth: true
                Layout.topMargin: -4
                color: Theme.text
                elide: Text.ElideLeft
                text: Workbench.inspector.tensorName
            }
            RowLayout {
                Caption {
                    text: qsTr("Scale by")
                }
                Entry {
                    id: factor

                    objectName: "factor"
                    text: "2"

                    Accessible.name: qsTr("Factor")
                    onAccepted: scaling.clicked()
                    onActiveFocusChanged: selectAll()
                }
                Button {
                    id: scaling

                    text: qsTr("Scale")

                    onClicked: {
                        editor.changes.scale(factor.text);
                        editor.close();
                    }
                }
                Button {
                    action: editor.actions.zero
                    label: qsTr("Zero")

                    onClicked: editor.close()
                }
            }
            RowLayout {
                Caption {
                    text: qsTr("Write the value")
                }
                Entry {
                    objectName: "cellValue"
                    text: editor.changes.paintValue

                    Accessible.name: qsTr("Value")
                    onAccepted: (setting.enabled ? setting : painting).clicked()
                    onTextEdited: editor.changes.paintValue = text
                }
                Button {
                    id: setting

                    enabled: Workbench.inspector.probe.cellText !== ""
                    text: qsTr("Cell")
                    tip: qsTr("Into the picked cell")

                    onClicked: {
                        editor.changes.paintPicked();
                        editor.close();
                    }
                }
                Button {
                    id: painting

                    text: qsTr("Paint")
                    tip: qsTr("By dragging over the channel (B)")

                    onClicked: {
                        editor.changes.painting = true;
                        editor.close();
                    }
                }
            }
            Button {
                Layout.fillWidth: true
                glyph: "warning"
                text: qsTr("Write it into every NaN and infinity")
                visible: editor.changes.hasNonFinite

                onClicked: {
                    editor.changes.paintNonFinite();
                    editor.close();
                }
            }
            Button {
                Layout.fillWidth: true
                action: editor.actions.replace
                glyph: "open"

                onClicked: editor.close()
            }
            Button {
                Layout.fillWidth: true
                glyph: "open"
                text: qsTr("Add %1 times a direction from a file…").arg(factor.text)
                tip: qsTr("A vector, added along the last axis at every position")
                visible: Workbench.text.available

                onClicked: {
                    editor.actions.files.ask(qsTr("Add a direction"), [qsTr("Arrays (*.npy *.npz)")], "", file => editor.changes.addDirection(file, factor.text));
                    editor.close();
                }
            }
        }
        ColumnLayout {
            Layout.topMargin: editor.changes.canChangeTensor ? 6 : 0
            spacing: 6
            visible: editor.changes.canChangeLayer

            Heading {
                text: qsTr("Attributes")
            }
            Column {
                id: rows

                Layout.fillWidth: true
                spacing: 6
                visible: editor.attributes.length > 0

                Repeater {
                    model: Math.min(editor.attributes.length, 12)

                    delegate: RowLayout {
                        id: row

                        required property int index
                        readonly property string title: editor.attributes[index]?.name ?? ""

                        width: rows.width

                        Caption {
                            text: row.title
                        }
                        Entry {
                            objectName: `attribute ${row.title}`
                            text: editor.attributes[row.index]?.value ?? ""

                            Accessible.name: row.title
                            onAccepted: {
                                editor.changes.setAttribute(row.title, text);
                                editor.close();
                            }
                        }
                    }
                }
            }
            RowLayout {
                Field {
                    id: name

                    Layout.preferredWidth: 104 * Theme.scale
                    placeholderText: qsTr("Another")

                    onAccepted: value.forceActiveFocus()
                }
                Entry {
                    id: value

                    placeholderText: qsTr("2, 2.0 or [2, 2]")

                    onAccepted: {
                        editor.changes.setAttribute(name.text, text);
                        name.clear();
                        clear();
                        editor.close();
                    }
                }
            }
            Hint {
                Layout.fillWidth: true
                text: qsTr("Enter applies a value. Only what follows runs again.")
            }
        }
    }
}
