pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// The words that could stand at an editor's cursor. Tab takes one; so does Return, once the arrows have chosen.
T.Popup {
    id: completer

    required property Highlighter highlighter
    required property TextEdit target
    property list<choice> words
    property int start: 0
    property bool chosen: false
    property suggestions found
    readonly property string call: found.call

    function suggest(eager: bool): void {
        found = highlighter.complete(target.cursorPosition, eager);
        words = found.words;
        start = found.start;
        chosen = eager;
        list.currentIndex = 0;
        const typed = target.getText(start, target.cursorPosition);
        // One letter is a variable's name as often as the start of a word.
        const isEarly = !eager && typed.length === 1 && target.getText(Math.max(0, start - 1), start) !== ".";
        visible = words.length > 0 && !isEarly && !(words.length === 1 && words[0].id === typed);
    }

    function follow(): void {
        found = highlighter.complete(target.cursorPosition, false);
        if (found.start !== start)
            close();
    }

    function accept(index: int): void {
        const name = words[index].id;
        target.remove(start, target.cursorPosition);
        target.insert(start, name);
        words = [];
        closing.restart();
    }

    function takes(event: KeyEvent): bool {
        if (!visible || words.length === 0)
            return false;
        if (event.key === Qt.Key_Down || event.key === Qt.Key_Up) {
            list.currentIndex = (list.currentIndex + (event.key === Qt.Key_Down ? 1 : words.length - 1)) % words.length;
            chosen = true;
        } else if (event.key === Qt.Key_Tab || (chosen && event.key === Qt.Key_Return)) {
            accept(list.currentIndex);
        } else if (event.key === Qt.Key_Escape) {
            close();
        } else {
            return false;
        }
        return true;
    }

    x: target.positionToRectangle(Math.min(start, target.length)).x - 12
    y: target.cursorRectangle.y + target.cursorRectangle.height + 3
    implicitWidth: 380 * Theme.scale
    implicitHeight: contentHeight + 8
    closePolicy: T.Popup.CloseOnPressOutside
    margins: 6
    padding: 4

    Later {
        id: closing

        onTriggered: completer.close()
    }
    background: Surface {}

    contentItem: ColumnLayout {
        objectName: "completions"
        spacing: 2

        ScrollList {
            id: list

            Layout.fillWidth: true
            Layout.preferredHeight: Math.min(completer.words.length, 7) * Theme.rowHeight
            model: completer.words
            Accessible.role: Accessible.List
            Accessible.name: qsTr("Completions")

            delegate: ListRow {
                id: row

                required property int index
                required property choice modelData

                width: list.width
                highlighted: list.currentIndex === index
                Accessible.name: modelData.title
                onClicked: completer.accept(index)

                contentItem: Figure {
                    color: Theme.text
                    text: row.modelData.title
                }
            }
        }
        Hint {
            Layout.fillWidth: true
            Layout.margins: 6
            objectName: "completionHelp"
            text: completer.words[list.currentIndex]?.note ?? ""
        }
    }
}
