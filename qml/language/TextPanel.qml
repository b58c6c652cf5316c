import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// The text that the model is given, and its tokens. The model runs again as one types.
ColumnLayout {
    id: panel

    readonly property string words: Workbench.text.words

    // A token was picked, to see the heads that attend to it.
    signal headsWanted

    function send(): void {
        typing.stop();
        Workbench.text.type(field.text, Workbench.text.chat);
    }

    spacing: 6
    onWordsChanged: {
        if (!field.activeFocus && words !== "")
            field.text = words;
    }

    Connections {
        function onAdopted(): void {
            if (!Workbench.document.revises)
                field.focus = false;
        }

        target: Workbench.document
    }
    Timer {
        id: typing

        interval: 120
        onTriggered: panel.send()
    }
    RowLayout {
        Layout.fillHeight: false
        spacing: 0

        Heading {
            Layout.fillWidth: true
            Layout.minimumHeight: 22
            text: qsTr("Input")
        }
        Aside {
            Layout.rightMargin: 6
            objectName: "tokenCount"
            text: Workbench.text.count
        }
        Button {
            implicitHeight: 22
            checked: Workbench.text.chat
            flat: true
            objectName: "chat"
            text: qsTr("Chat")
            tip: qsTr("Wrap the text as a user's turn, ready for the answer")
            visible: Workbench.text.canChat
            onClicked: Workbench.text.type(field.text, !checked)
        }
    }
    Rectangle {
        Layout.fillWidth: true
        implicitHeight: Math.max(2, Math.min(field.lineCount, 4)) * field.cursorRectangle.height + 14
        border.color: field.activeFocus ? Theme.blue : Theme.line
        color: Theme.background
        radius: Theme.radius

        ScrollArea {
            anchors.fill: parent
            anchors.margins: 1

            T.TextArea.flickable: T.TextArea {
                id: field

                color: Theme.text
                font.family: Theme.textFamily
                font.pixelSize: Theme.textSize
                horizontalAlignment: TextEdit.AlignLeft
                implicitHeight: contentHeight + 12
                leftPadding: Theme.gap
                objectName: "text"
                padding: 6
                selectByMouse: true
                selectedTextColor: Theme.text
                selectionColor: Theme.textSelection
                textFormat: TextEdit.PlainText
                wrapMode: TextEdit.Wrap
                Accessible.name: qsTr("The model's text")
                Component.onCompleted: text = panel.words
                Keys.onEscapePressed: focus = false
                Keys.onTabPressed: nextItemInFocusChain(true).forceActiveFocus(Qt.TabFocusReason)
                onTextChanged: {
                    if (activeFocus)
                        typing.restart();
                }
            }
        }
        Label {
            x: Theme.gap + 1
            y: 7
            color: Theme.muted
            text: qsTr("Type a text")
            visible: field.length === 0
        }
    }
    TokenChips {
        Layout.fillWidth: true
        accent: Theme.orange
        mostRows: Window.height < 800 ? 2 : 3
        name: "token"
        tokens: Workbench.text.tokens
        onPicked: index => {
            Workbench.maps.key = Workbench.text.firstShown + index;
            Workbench.maps.question = Workbench.maps.questions.length - 1;
            panel.headsWanted();
        }
    }
    Hint {
        Layout.fillWidth: true
        text: qsTr("Orange: how much each token moves L")
        visible: Array.from(Workbench.text.tokens).some(token => token.weight > 0)
    }
}
