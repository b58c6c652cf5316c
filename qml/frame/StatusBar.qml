import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

Rectangle {
    id: bar

    readonly property ScriptDocument scriptDocument: Workbench.playground.document

    component Status: Aside {
        visible: text !== ""
    }

    implicitHeight: Theme.rowHeight + 1
    color: Theme.panel

    Rectangle {
        width: bar.width
        height: 1
        color: Theme.line
    }
    RowLayout {
        anchors.fill: parent
        anchors.leftMargin: 12
        anchors.rightMargin: 12
        spacing: 22

        Status {
            Layout.maximumWidth: bar.width / 5
            elide: Text.ElideMiddle
            objectName: "documentName"
            text: bar.scriptDocument.active ? bar.scriptDocument.name + (bar.scriptDocument.modified ? qsTr(" · unsaved") : "") : Workbench.document.name + (Workbench.document.unsaved ? qsTr(" · unsaved") : "")
        }
        Status {
            Layout.fillWidth: true
            text: bar.scriptDocument.active ? " " : Workbench.document.summary
        }
        Status {
            Layout.maximumWidth: bar.width / 4
            color: !Workbench.runner.paused ? Theme.muted : Workbench.runner.goesBackward ? Theme.orange : Theme.blue
            elide: Text.ElideMiddle
            objectName: "position"
            text: bar.scriptDocument.active && !Workbench.runner.paused ? "" : Workbench.summary.position
        }
        Status {
            objectName: "kept"
            text: bar.scriptDocument.active ? "" : Workbench.summary.kept
        }
        Status {
            id: agreement

            readonly property int index: Workbench.problems.agreement
            readonly property bool parts: index >= 0 && Workbench.problems.items[index].severity !== "note"

            Layout.maximumWidth: bar.width / 4
            color: parts ? Theme.orange : Theme.green
            elide: Text.ElideMiddle
            objectName: "agreement"
            text: index < 0 ? "" : Workbench.problems.items[index].title.replace(/ here$/, () => qsTr(" at %1").arg(Workbench.problems.items[index].place))

            MouseArea {
                anchors.fill: parent
                cursorShape: Qt.PointingHandCursor
                visible: agreement.parts
                onClicked: Workbench.problems.show(Workbench.problems.agreement)
            }
        }
        Status {
            Layout.maximumWidth: bar.width / 4
            color: Workbench.summary.nonFiniteEntry < 0 ? Theme.green : Theme.red
            elide: Text.ElideMiddle
            objectName: "health"
            text: Workbench.summary.health

            MouseArea {
                anchors.fill: parent
                cursorShape: Qt.PointingHandCursor
                visible: Workbench.summary.nonFiniteEntry >= 0
                onClicked: Workbench.selection.select(Workbench.summary.nonFiniteEntry)
            }
        }
    }
}
