import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Whatever went wrong, above the graph or the start page.
ColumnLayout {
    id: notices

    required property Actions actions
    // What the person has closed; it returns when it has something new to say.
    property string seenWarning
    property string seenHealth

    spacing: 6

    Timer {
        interval: 12000
        running: Workbench.revisions.news !== "" && Workbench.revisions.newsFades

        onTriggered: Workbench.revisions.news = ""
    }
    Connections {
        function onReplaced(): void {
            notices.seenWarning = notices.seenHealth = "";
        }

        target: Workbench.document
    }
    Notice {
        actionText: Workbench.devices.suggestsCpu(text) ? qsTr("Go on with the CPU") : ""
        objectName: "problem"
        text: Workbench.problem

        onActed: {
            Workbench.problem = "";
            Workbench.devices.choose("cpu");
        }
        onDismissed: Workbench.problem = ""
    }
    Notice {
        accent: Theme.orange
        actionText: qsTr("Reload")
        objectName: "changedFile"
        text: notices.actions.hasModel ? Workbench.fileWatch.notice : ""

        onActed: Workbench.document.reload()
        onDismissed: Workbench.fileWatch.notice = ""
    }
    Notice {
        accent: Theme.orange
        actionText: qsTr("Restore")
        declineText: qsTr("Discard")
        dismissable: false
        objectName: "aside"
        text: Workbench.playground.document.active ? Workbench.playground.document.asideNotice : ""

        onActed: Workbench.playground.document.restoreAside()
        onDeclined: Workbench.playground.document.discardAside()
    }
    Notice {
        accent: Theme.green
        glyph: "check"
        objectName: "news"
        text: Workbench.revisions.available || Workbench.revisions.newsFades ? Workbench.revisions.news : ""
        onDismissed: Workbench.revisions.news = ""
    }
    Notice {
        accent: Theme.blue
        actionText: qsTr("Cut out…")
        glyph: "export"
        objectName: "cut"
        text: Workbench.exports.cutNote

        onActed: notices.actions.exporting.cut.trigger()
        onDismissed: Workbench.exports.clearMarks()
    }
    Notice {
        objectName: "inputError"
        text: Workbench.inputs.error
        onDismissed: Workbench.inputs.dismissError()
    }
    Notice {
        actionText: Workbench.devices.suggestsCpu(text) ? qsTr("Go on with the CPU") : Workbench.summary.failedEntry < 0 ? "" : qsTr("Show")
        dismissable: false
        objectName: "failure"
        text: Workbench.summary.failure
        onActed: Workbench.devices.suggestsCpu(text) ? Workbench.devices.choose("cpu") : Workbench.selection.select(Workbench.summary.failedEntry)
    }
    Notice {
        accent: Theme.orange
        objectName: "warning"
        text: Workbench.summary.failure !== "" || notices.seenWarning === Workbench.document.warning ? "" : Workbench.document.warning
        onDismissed: notices.seenWarning = text
    }
    Notice {
        actionText: qsTr("Show")
        objectName: "nonFinite"
        // In a lesson it would cover the boxes that the status bar points to.
        text: Workbench.summary.nonFiniteEntry < 0 || Workbench.playground.document.mode === ScriptDocument.Lessons || notices.seenHealth === Workbench.summary.health ? "" : Workbench.summary.health
        onActed: Workbench.selection.select(Workbench.summary.nonFiniteEntry)
        onDismissed: notices.seenHealth = text
    }
}
