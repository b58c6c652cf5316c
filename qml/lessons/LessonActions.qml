import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// What the menus, the buttons and the keys can do in the lessons.
QtObject {
    id: actions

    required property FilePrompt files
    readonly property bool inLesson: Workbench.playground.document.mode === ScriptDocument.Lessons
    readonly property int index: Workbench.playground.course.index
    readonly property Command previous: Command {
        applies: actions.inLesson
        ready: actions.index > 0
        shortcut: "Ctrl+PgUp"
        text: qsTr("Previous lesson")
        onTriggered: Workbench.playground.course.open(actions.index - 1)
    }
    readonly property Command next: Command {
        applies: actions.inLesson
        ready: actions.index + 1 < Workbench.playground.course.titles.length
        shortcut: "Ctrl+PgDown"
        text: qsTr("Next lesson")
        onTriggered: Workbench.playground.course.open(actions.index + 1)
    }
    readonly property Command answer: Command {
        applies: actions.inLesson
        ready: Workbench.playground.quiz.count > 0
        shortcut: "F4"
        text: qsTr("Go to the question")
        onTriggered: actions.questionWanted()
    }
    readonly property T.Action openCourse: T.Action {
        text: qsTr("Open a course…")
        onTriggered: actions.files.askFolder(qsTr("Open a folder of lessons"), folder => Workbench.playground.course.openFolder(folder))
    }
    readonly property Command forget: Command {
        applies: actions.inLesson
        text: qsTr("Forget my answers to this lesson")
        onTriggered: Workbench.playground.quiz.forget()
    }

    signal questionWanted
}
