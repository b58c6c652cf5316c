import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// What stands under the editor: an error, or the offer to run a text that was held back.
ColumnLayout {
    id: diagnosis

    readonly property bool hasNews: (Workbench.playground.script.error !== "" && !(Workbench.playground.script.running && Workbench.jobs.slow)) || Workbench.playground.script.held
    readonly property int line: Workbench.playground.script.errorLine

    spacing: 4

    Notice {
        dismissable: false
        objectName: "scriptError"
        text: Workbench.playground.script.error === "" ? "" : (diagnosis.line > 0 ? `Line ${diagnosis.line}: ` : "") + Workbench.playground.script.error
    }
    Notice {
        accent: Theme.orange
        actionText: "Run"
        dismissable: false
        objectName: "held"
        text: Workbench.playground.script.held ? "This text was open when Tensorscope last ended without closing, so it has not been run." : ""
        onActed: Workbench.playground.script.run()
    }
}
