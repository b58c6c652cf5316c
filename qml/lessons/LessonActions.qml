import QtQuick
import QtQuick.Templates as T
import Tensorscope.App

// What the menus, the buttons and the keys can do in the lessons.
QtObject {
    id: actions

    required property FilePrompt files
    readonly property bool inLesson: Workbench.playground.document.mode === ScriptDocument.Lessons
    readonly property int index: Workbench.playground.course.index
    readonly property T.Action previous: T.Action {
        enabled: actions.inLesson && actions.index > 0
        shortcut: "Ctrl+PgUp"
        text: qsTr("Previous lesson")
        onTriggered: Workbench.playground.course.open(actions.index - 1)
    }
    readonly property T.Action next: T.Action {
        enabled: actions.inLesson && actions.index + 1 < Workbench.playground.course.titles.length
        shortcut: "Ctrl+PgDown"
        text: qsTr("Next lesson")
        onTriggered: Workbench.playground.course.open(actions.index + 1)
    }
    readonly property T.Action answer: T.Action {
        enabled: actions.inLesson && Workbench.playground.quiz.count > 0
        shortcut: "F4"
        text: qsTr("Go to the question")
        onTriggered: actions.questionWanted()
    }
    readonly property T.Action openCourse: T.Action {
        text: qsTr("Open a course…")
        onTriggered: actions.files.askFolder(qsTr("Open a folder of lessons"), folder => Workbench.playground.course.openFolder(folder))
    }
    readonly property T.Action forget: T.Action {
        enabled: actions.inLesson
        text: qsTr("Forget my answers to this lesson")
        onTriggered: Workbench.playground.quiz.forget()
    }

    signal questionWanted
}
