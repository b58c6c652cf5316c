import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// The manual, to read without leaving the window.
Popover {
    id: manual

    readonly property ManualPage page: ManualPage {
        dark: Workbench.preferences.dark
        font: body.font
        onChanged: manual.turning.restart()
    }
    readonly property Later turning: Later {
        onTriggered: {
            const text = body.getText(0, body.length).replace(/\u2029/g, "\n");
            const place = manual.page.heading === "" ? -1 : text.indexOf(`\n${manual.page.heading}\n`);
            sheet.contentY = place < 0 ? 0 : Math.min(body.positionToRectangle(place + 1).y, Math.max(0, sheet.contentHeight - sheet.height));
        }
    }

    x: Math.round((parent.width - width) / 2)
    y: Math.round((parent.height - height) / 2)
    width: Math.min(parent.width - 40, Math.round(820 * Theme.scale))
    height: parent.height - 30
    closePolicy: T.Popup.CloseOnEscape | T.Popup.CloseOnPressOutside

    contentItem: FocusScope {
        focus: true
        Keys.onDownPressed: bar.increase()
        Keys.onUpPressed: bar.decrease()

        IconButton {
            id: back

            enabled: manual.page.canGoBack
            glyph: "chevron-left"
            objectName: "manualBack"
            text: qsTr("Back")
            onClicked: manual.page.goBack()
        }
        IconButton {
            anchors.right: parent.right
            glyph: "close"
            text: qsTr("Close the manual")
            onClicked: manual.close()
        }
        Flickable {
            id: sheet

            anchors.fill: parent
            anchors.leftMargin: Theme.gap
            anchors.topMargin: back.height + Theme.gap
            boundsBehavior: Flickable.StopAtBounds
            clip: true
            contentHeight: body.height

            T.ScrollBar.vertical: ScrollBar {
                id: bar

                stepSize: 60 / sheet.contentHeight
            }

            // The one text that is markup, as it is our own.
            TextEdit {
                id: body

                width: sheet.width - 20
                color: Theme.text
                font.family: Theme.textFamily
                font.pixelSize: Theme.leadSize
                objectName: "manual"
                readOnly: true
                selectByMouse: true
                selectionColor: Theme.textSelection
                text: manual.visible ? manual.page.html : ""
                textFormat: TextEdit.RichText
                wrapMode: TextEdit.Wrap
                Accessible.role: Accessible.Document
                Accessible.name: qsTr("Manual")
                onLinkActivated: link => manual.page.follow(link)

                HoverHandler {
                    cursorShape: body.hoveredLink === "" ? Qt.IBeamCursor : Qt.PointingHandCursor
                }
            }
        }
    }
}
