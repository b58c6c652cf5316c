pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// All that formulas and scripts can call, to be searched by name or by meaning.
Popover {
    id: popover

    required property PlaygroundActions actions
    readonly property list<choice> found: visible ? search.found : []

    x: Math.round((parent.width - width) / 2)
    y: Math.round((parent.height - height) / 2)
    closePolicy: T.Popup.CloseOnEscape | T.Popup.CloseOnPressOutside
    contentHeight: Math.min(560 * Theme.scale, parent.height - 120)
    contentWidth: Math.min(600 * Theme.scale, parent.width - 80)
    onAboutToShow: {
        search.ofScripts = actions.scriptDocument.notation === ScriptDocument.JavaScript;
        field.selectAll();
        field.forceActiveFocus();
    }

    Connections {
        function onFunctionsWanted(): void {
            popover.open();
        }

        target: popover.actions
    }
    FunctionSearch {
        id: search

        text: field.text
    }
    contentItem: ColumnLayout {
        spacing: Theme.gap

        RowLayout {
            Layout.fillHeight: false
            spacing: Theme.margin

            Field {
                id: field

                Layout.fillWidth: true
                glyph: "search"
                objectName: "functionSearch"
                placeholderText: qsTr("Find a function")
                Keys.onDownPressed: list.incrementCurrentIndex()
                Keys.onUpPressed: list.decrementCurrentIndex()
            }
            Tabs {
                current: search.ofScripts ? 1 : 0
                titles: [qsTr("Formulas"), qsTr("Scripts")]
                Accessible.name: qsTr("Notation")
                onPicked: index => search.ofScripts = index === 1
            }
        }
        ScrollList {
            id: list

            Layout.fillHeight: true
            Layout.fillWidth: true
            model: popover.found
            Accessible.role: Accessible.List
            Accessible.name: qsTr("Functions")

            delegate: ListRow {
                id: row

                required property int index
                required property choice modelData

                width: list.width - 8
                height: implicitContentHeight + 10
                highlighted: list.currentIndex === index
                verticalPadding: 5
                Accessible.name: modelData.title
                Accessible.description: modelData.note
                onClicked: list.currentIndex = index

                contentItem: Column {
                    spacing: 1

                    Figure {
                        width: row.availableWidth
                        color: Theme.text
                        objectName: `function ${row.index}`
                        text: row.modelData.title
                        wrapMode: Text.Wrap
                    }
                    Hint {
                        width: row.availableWidth
                        text: row.modelData.note
                    }
                }
            }

            Hint {
                anchors.centerIn: parent
                text: qsTr("Nothing has that name. The Python tab has all of PyTorch.")
                visible: list.count === 0
            }
        }
        Hint {
            Layout.fillWidth: true
            font.pixelSize: Theme.smallSize
            text: search.ofScripts ? qsTr("A name after a dot is a member, as in x.sum(1).") : qsTr("sum(x), x.sum(), np.sum(x) and torch.sum(x) all work. Parameters with ? can be left out, and those after * go by name.")
        }
    }
}
