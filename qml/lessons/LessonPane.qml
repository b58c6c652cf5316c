import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// A lesson: its text, code and variables, and below them its question.
Rectangle {
    id: pane

    required property PlaygroundActions actions
    readonly property ScriptDocument scriptDocument: Workbench.playground.document
    readonly property bool hasControls: Workbench.playground.controls.count > 0
    // In large type there is no room below long code, and a lecture needs the sliders and the words more.
    readonly property bool codeIsLast: editor.foldable && Workbench.preferences.presenting
    property bool unfolded: false
    property int stepsTaken

    color: Theme.panel
    Component.onCompleted: forceActiveFocus()
    onStepsTakenChanged: following.restart()

    Latch on stepsTaken {
        value: Workbench.runner.stepsTaken
    }
    // A step brings its line into view. A lesson that has just opened stays at its first words.
    Later {
        id: following

        onTriggered: {
            if (pane.stepsTaken > 0 && Workbench.runner.paused && !editor.folded)
                editor.showSelectedLine();
        }
    }
    Connections {
        function onQuestionWanted(): void {
            questionBar.folded = false;
            card.takeFocus();
        }

        target: pane.actions.lessons
    }
    Connections {
        function onReplaced(): void {
            page.contentY = quiz.contentY = 0;
            pane.unfolded = false;
            if (pane.scriptDocument.mode === ScriptDocument.Lessons)
                pane.forceActiveFocus();
        }

        target: pane.scriptDocument
    }
    ColumnLayout {
        anchors.fill: parent
        spacing: 0

        RowLayout {
            id: bar

            Layout.fillHeight: false
            Layout.leftMargin: Theme.margin
            Layout.preferredHeight: Theme.controlHeight + 18
            Layout.rightMargin: Theme.margin - 4
            spacing: 2

            Picker {
                readonly property int count: Workbench.playground.course.titles.length

                Layout.fillWidth: true
                current: Workbench.playground.course.index
                notes: Array.from(Workbench.playground.course.notes)
                objectName: "lesson"
                text: titles[current] ?? pane.scriptDocument.name
                titles: Array.from(Workbench.playground.course.titles).concat([pane.actions.lessons.openCourse.text], Workbench.playground.course.builtIn ? [] : [qsTr("The built-in lessons")])
                onPicked: index => {
                    if (index < count)
                        Workbench.playground.course.open(index);
                    else if (index === count)
                        pane.actions.lessons.openCourse.trigger();
                    else
                        Workbench.playground.course.openBuiltIn();
                }
            }
            IconButton {
                action: pane.actions.lessons.previous
                glyph: "chevron-left"
            }
            IconButton {
                action: pane.actions.lessons.next
                glyph: "chevron-right"
            }
            IconButton {
                action: pane.actions.revert
                glyph: "restart"
                visible: pane.scriptDocument.modified
            }
            IconButton {
                glyph: "export"
                objectName: "handOut"
                text: qsTr("Hand it out as a web page…")
                onClicked: (pane.actions.files as FileChooser).savePage()
            }
            IconButton {
                action: pane.actions.present
                glyph: "present"
                glyphColour: Workbench.preferences.presenting ? Theme.blue : ink
            }
        }
        Page {
            id: page

            Layout.fillHeight: true
            Layout.fillWidth: true
            objectName: "codePage"

            Prose {
                width: page.room
                markdown: Workbench.playground.quiz.before
                objectName: "lessonText"
                view: page
            }
            Variables {
                width: page.room
                actions: pane.actions
                visible: pane.codeIsLast && pane.hasControls
            }
            Prose {
                width: page.room
                markdown: pane.codeIsLast ? Workbench.playground.quiz.after : ""
                view: page
            }
            Editor {
                id: editor

                // Long code would push the sliders out of view.
                readonly property bool foldable: implicitHeight > 12 * lineHeight
                readonly property bool folded: foldable && !pane.unfolded

                width: page.room
                height: !folded ? implicitHeight : pane.codeIsLast ? 0 : 7 * lineHeight + inset + 2
                clip: folded
                onEntered: pane.unfolded = true
                onReached: (top, extent) => page.reveal(editor, top, extent)
            }
            Button {
                x: (page.room - width) / 2
                height: Theme.rowHeight - 8
                flat: true
                text: !editor.folded ? qsTr("Fold the code") : pane.codeIsLast ? qsTr("Show the code") : qsTr("Show all the code")
                visible: editor.foldable
                onClicked: {
                    forceActiveFocus();
                    pane.unfolded = !pane.unfolded;
                }
            }
            Diagnosis {
                width: page.room
                visible: hasNews
            }
            Variables {
                width: page.room
                actions: pane.actions
                visible: !pane.codeIsLast && pane.hasControls
            }
            Prose {
                width: page.room
                markdown: pane.codeIsLast ? "" : Workbench.playground.quiz.after
                view: page
            }
        }
        Rectangle {
            Layout.fillWidth: true
            Layout.preferredHeight: 1
            color: page.contentHeight > page.height + 1 ? Theme.line : "transparent"
        }
        QuestionBar {
            id: questionBar

            Layout.fillHeight: false
            Layout.leftMargin: Theme.margin
            Layout.preferredHeight: Theme.controlHeight + 8
            Layout.rightMargin: Theme.margin
            actions: pane.actions.lessons
            card: card
        }

        // The question takes what room the text leaves, and at least enough for itself and its explanation.
        Page {
            id: quiz

            readonly property real available: pane.height - bar.height - questionBar.height - 2

            Layout.fillWidth: true
            Layout.preferredHeight: Math.max(available - Math.ceil(page.contentHeight), Math.min(Math.ceil(contentHeight), 0.8 * available))
            objectName: "quizPage"
            visible: !questionBar.folded

            QuestionCard {
                id: card

                // A verdict, a hint and an explanation stand at its foot.
                readonly property bool replies: card.quiz.settled || question.message !== "" || question.note !== ""

                width: quiz.room
                visible: Workbench.playground.quiz.count > 0
                onHeightChanged: revealing.restart()

                Later {
                    id: revealing

                    onTriggered: quiz.contentY = card.replies ? Math.max(0, card.height + Theme.gap - quiz.height) : 0
                }
            }
        }
    }
}
