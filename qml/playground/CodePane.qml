pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The playground's editor and variables and, in a lesson, its text and questions around them.
Rectangle {
    id: pane

    required property Actions actions
    readonly property ScriptDocument scriptDocument: Workbench.playground.document
    readonly property bool inLesson: scriptDocument.mode === ScriptDocument.Lessons
    readonly property bool isLong: scriptDocument.isScript && !inLesson
    property bool unfolded: false
    readonly property int asked: Workbench.playground.quiz.questions.length
    readonly property QuestionCard question: asked > 0 && asked <= questions.count ? questions.itemAt(asked - 1) as QuestionCard : null

    function showQuestion(): void {
        question?.takeFocus();
        keepQuestionInView();
    }
    function keepQuestionInView(): void {
        if (question)
            quiz.reveal(question, 0, question.height);
    }

    color: Theme.panel
    onAskedChanged: {
        if (asked > 1)
            following.restart();
    }

    // The next card has its size by then.
    Timer {
        id: following

        interval: 60
        onTriggered: pane.showQuestion()
    }
    Connections {
        function onQuestionWanted(): void {
            pane.showQuestion();
        }

        target: pane.actions.playground
    }
    Later {
        id: beginning

        onTriggered: editor.begin()
    }
    Connections {
        function onReplaced(): void {
            page.contentY = quiz.contentY = 0;
            pane.unfolded = false;
            if (pane.inLesson)
                pane.forceActiveFocus();
            if (pane.scriptDocument.mode === ScriptDocument.Playground)
                beginning.restart();
        }

        target: pane.scriptDocument
    }
    ColumnLayout {
        anchors.fill: parent
        spacing: 0

        RowLayout {
            id: bar

            Layout.fillHeight: false
            Layout.leftMargin: pane.inLesson ? Theme.margin : 4
            Layout.preferredHeight: Theme.controlHeight + 18
            Layout.rightMargin: Theme.margin - 4
            spacing: 2

            Tabs {
                current: pane.scriptDocument.isScript ? 1 : 0
                titles: ["Formula", "Script"]
                visible: !pane.inLesson
                onPicked: index => pane.scriptDocument.isScript = index === 1
            }
            Item {
                Layout.fillWidth: true
                visible: !pane.inLesson
            }
            Picker {
                Layout.fillWidth: true
                titles: pane.inLesson ? pane.scriptDocument.lessons : []
                current: pane.scriptDocument.lessonIndex
                objectName: "lesson"
                text: titles[current] ?? pane.scriptDocument.name
                visible: pane.inLesson
                onPicked: index => pane.scriptDocument.openLesson(index)
            }
            IconButton {
                action: pane.actions.playground.previousLesson
                glyph: "chevron-left"
                visible: pane.inLesson
            }
            IconButton {
                action: pane.actions.playground.nextLesson
                glyph: "chevron-right"
                visible: pane.inLesson
            }
            IconButton {
                action: pane.actions.playground.revert
                glyph: "restart"
                visible: pane.inLesson && pane.scriptDocument.modified
            }
            IconButton {
                action: pane.actions.playground.open
                glyph: "open"
                visible: !pane.inLesson
            }
            IconButton {
                action: pane.actions.playground.save
                glyph: "save"
                visible: !pane.inLesson
            }
            IconButton {
                action: pane.actions.playground.present
                glyph: "present"
                glyphColour: Workbench.preferences.presenting ? Theme.blue : ink
            }
            Button {
                Layout.leftMargin: 4
                action: Workbench.playground.script.running && Workbench.jobs.slow ? pane.actions.playground.stop : pane.actions.playground.run
                glyph: action === pane.actions.playground.stop ? "stop" : "play"
                label: action === pane.actions.playground.stop ? "Stop" : "Run"
                objectName: "runScript"
                visible: pane.isLong
            }
        }
        Page {
            id: page

            Layout.fillHeight: true
            Layout.fillWidth: true
            objectName: "codePage"

            Prose {
                width: page.room
                objectName: "lessonText"
                text: Workbench.playground.quiz.before
            }
            // In large type there is no room below long code, and a lecture needs the sliders more.
            Variables {
                id: raised

                width: page.room
                actions: pane.actions.playground
                visible: editor.foldable && Workbench.preferences.presenting && Workbench.playground.controls.count > 0
            }
            Editor {
                id: editor

                // Long code would push a lesson's sliders and questions out of view.
                readonly property bool foldable: pane.inLesson && implicitHeight > 12 * lineHeight
                readonly property bool folded: foldable && !pane.unfolded

                width: page.room
                height: pane.isLong ? Math.max(implicitHeight, page.height - Theme.margin) : folded ? 7 * lineHeight + inset + 2 : implicitHeight
                clip: folded
                onEntered: pane.unfolded = true
                onReached: (top, extent) => page.reveal(editor, top, extent)
            }
            Button {
                x: (page.room - width) / 2
                height: Theme.rowHeight - 8
                flat: true
                text: editor.folded ? "Show all the code" : "Fold the code"
                visible: editor.foldable
                onClicked: {
                    forceActiveFocus();
                    pane.unfolded = !pane.unfolded;
                }
            }
            Diagnosis {
                width: page.room
                visible: !pane.isLong && hasNews
            }
            Hint {
                width: page.room
                text: "Type a formula on each line, such as h = tanh(W @ x). A new name gets a slider or a grid, and the last line is differentiated. Step (F10) goes backward one node at a time."
                visible: !pane.inLesson && !pane.isLong
            }
            Variables {
                width: page.room
                actions: pane.actions.playground
                visible: !pane.isLong && !raised.visible && Workbench.playground.controls.count > 0
            }
        }
        Rectangle {
            Layout.fillWidth: true
            Layout.preferredHeight: 1
            color: page.contentHeight > page.height + 1 ? Theme.line : "transparent"
            visible: quiz.visible
        }

        // The questions take what room the text leaves, and at least enough for the one that is asked.
        Page {
            id: quiz

            readonly property real needed: pane.question ? heading.height + pane.question.height + 2 * spacing : 0

            Layout.fillWidth: true
            Layout.preferredHeight: Math.max(pane.height - bar.height - Math.ceil(page.contentHeight) - 2, Math.min(pane.question ? needed : contentHeight, pane.height / 2))
            objectName: "quizPage"
            visible: pane.inLesson
            onHeightChanged: revealing.restart()

            Later {
                id: revealing

                onTriggered: pane.keepQuestionInView()
            }
            Heading {
                id: heading

                topPadding: 6
                text: questions.count > 1 ? `Predict · ${Workbench.playground.quiz.questions.length} of ${questions.count}` : "Predict"
                visible: questions.count > 0
            }
            Repeater {
                id: questions

                model: Workbench.playground.quiz.count

                delegate: QuestionCard {
                    width: quiz.room
                }
            }
            Prose {
                width: quiz.room
                topPadding: 4
                text: Workbench.playground.quiz.after
            }
            Button {
                x: quiz.room - width
                action: pane.actions.playground.nextLesson
                trailingGlyph: "chevron-right"
                visible: pane.inLesson && enabled
            }
        }

        // A script may be long, so these stay in view below it.
        Page {
            Layout.fillWidth: true
            Layout.preferredHeight: Math.min(contentHeight, pane.height * 0.45)
            visible: pane.isLong && (fixed.hasNews || Workbench.playground.controls.count > 0)

            Diagnosis {
                id: fixed

                width: page.room
                visible: hasNews
            }
            Variables {
                width: page.room
                actions: pane.actions.playground
                visible: Workbench.playground.controls.count > 0
            }
        }
        Hint {
            Layout.bottomMargin: 6
            Layout.fillWidth: true
            Layout.leftMargin: Theme.margin
            Layout.preferredHeight: 3.1 * font.pixelSize
            Layout.rightMargin: Theme.margin
            elide: Text.ElideRight
            font.pixelSize: Theme.smallSize
            maximumLineCount: 2
            objectName: "callHelp"
            text: editor.help !== "" ? editor.help : pane.isLong ? "It runs as you type. Ctrl+Space lists what you can call." : ""
            visible: !pane.inLesson
        }
    }
}
