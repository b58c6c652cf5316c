pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

Rectangle {
    id: pane

    property inputRow blank
    required property FileChooser files
    readonly property bool types: Workbench.text.available && !Workbench.next.transcribes
    readonly property bool searching: Workbench.outline.matchCount >= 0

    signal searchLeft
    signal headsWanted

    function startSearch(): void {
        search.forceActiveFocus();
        search.selectAll();
    }

    color: Theme.panel

    ColumnLayout {
        anchors.fill: parent
        anchors.margins: 10
        anchors.bottomMargin: 0
        spacing: 6

        Field {
            id: search

            Layout.fillWidth: true
            glyph: "search"
            objectName: "search"
            placeholderText: qsTr("Search, or max>1e4")
            text: Workbench.outline.query
            Keys.onDownPressed: Workbench.outline.move(1)
            Keys.onEscapePressed: {
                Workbench.outline.query = "";
                pane.searchLeft();
            }
            Keys.onUpPressed: Workbench.outline.move(-1)
            onAccepted: Workbench.outline.move(1)
            onTextEdited: Workbench.outline.query = text
        }
        Hint {
            Layout.fillWidth: true
            color: Theme.orange
            objectName: "searchMistake"
            text: Workbench.outline.mistake
            visible: text !== ""
        }
        Button {
            Layout.fillWidth: true
            glyph: "breakpoint"
            glyphColour: Theme.red
            text: qsTr("Pause where this holds")
            visible: Workbench.outline.hasFields && Workbench.runner.condition !== Workbench.outline.query
            onClicked: Workbench.runner.condition = Workbench.outline.query
        }
        Button {
            Layout.fillWidth: true
            glyph: "breakpoint"
            glyphColour: Theme.red
            objectName: "condition"
            text: Workbench.runner.condition
            tip: qsTr("A run pauses where this holds. Click to remove it.")
            trailingGlyph: "close"
            visible: text !== ""
            onClicked: Workbench.runner.condition = ""
        }
        TextPanel {
            Layout.fillHeight: false
            Layout.topMargin: 2
            visible: !pane.searching && pane.types
            onHeadsWanted: pane.headsWanted()
        }
        Heading {
            Layout.topMargin: 6
            text: inputs.count > 1 ? qsTr("Inputs") : qsTr("Input")
            visible: inputs.visible && !pane.types
        }
        ScrollList {
            id: inputs

            Layout.fillWidth: true
            Layout.preferredHeight: Math.min(contentHeight, pane.height * 0.3)
            interactive: contentHeight > height
            // A count, so that a card and its open settings outlive a change to the input.
            model: Workbench.playground.document.active ? [] : Workbench.inputs.items.length
            spacing: 2
            visible: !pane.searching && count > 0

            delegate: InputCard {
                required property int index

                width: inputs.width
                files: pane.files
                input: Workbench.inputs.items[index] ?? pane.blank
                objectName: `input ${index}`
                oneOfMany: inputs.count > 1
            }
        }
        Examples {
            Layout.fillWidth: true
            visible: !pane.searching && Workbench.inputs.examples.length > 0
        }
        Prediction {
            Layout.topMargin: 4
            files: pane.files
            visible: !pane.searching && Workbench.classes.isClassifier && !Workbench.next.available
        }
        NextTokenPanel {
            Layout.fillHeight: false
            Layout.topMargin: 4
            visible: !pane.searching && Workbench.next.available
        }
        Findings {
            Layout.fillHeight: false
            Layout.topMargin: 4
            files: pane.files
            pictureHeight: pane.height * 0.3
            visible: !pane.searching && Workbench.overlay.available
        }
        Heading {
            Layout.topMargin: 6
            text: !pane.searching ? qsTr("Layers") : Workbench.outline.matchCount === 1 ? qsTr("1 match") : qsTr("%1 matches").arg(Workbench.outline.matchCount)
        }
        OutlineList {
            Layout.fillHeight: true
            Layout.fillWidth: true
        }
    }
}
