import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// What stands under the editor: an error, or the offer to run a text that was held back, or that is Python.
ColumnLayout {
    id: diagnosis

    readonly property bool hasNews: (error !== "" && !(Workbench.playground.script.running && Workbench.jobs.slow)) || Workbench.playground.script.held
    readonly property string error: Workbench.playground.script.error
    readonly property int line: Workbench.playground.script.errorLine

    spacing: 4

    Notice {
        accent: Workbench.playground.script.suggestsPython ? Theme.blue : Theme.red
        dismissable: false
        objectName: "scriptError"
        text: diagnosis.error !== "" && diagnosis.line > 0 ? qsTr("Line %1: %2").arg(diagnosis.line).arg(diagnosis.error) : diagnosis.error
    }
    Button {
        Layout.alignment: Qt.AlignRight
        text: qsTr("Open it in Python")
        trailingGlyph: "chevron-right"
        visible: Workbench.playground.script.suggestsPython
        onClicked: Workbench.playground.document.moveToPython()
    }
    Notice {
        accent: Theme.orange
        actionText: qsTr("Run")
        dismissable: false
        objectName: "held"
        text: Workbench.playground.script.held ? qsTr("This text was open when Tensorscope last ended without closing, so it has not been run.") : ""
        onActed: Workbench.playground.script.run()
    }
}
