pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// Every item of the menus that can be used now, and every lesson, by a few of its letters.
Popover {
    id: finder

    required property T.MenuBar menus
    // {item or lesson, title, place, key}
    property var commands: []
    readonly property var found: Array.from(search.find(query.text, commands.map(command => `${command.title} ${command.place}`)))

    function gather(menu: T.Menu, place: string, list: var): void {
        for (let i = 0; i < menu.count; ++i) {
            const item = menu.itemAt(i) as MenuItem;
            if (!item || !item.applies || !(item.action ? item.action.enabled : item.enabled) || item.objectName === "palette")
                continue;
            if (item.subMenu)
                gather(item.subMenu, item.label, list);
            else
                list.push({item: item, title: item.label, place: place, key: item.action?.shortcut ?? ""});
        }
    }
    function start(): void {
        const all = [];
        for (let i = 0; i < menus.count; ++i)
            gather(menus.menuAt(i), menus.menuAt(i).title.replace("&", ""), all);
        Array.from(Workbench.playground.course.titles).forEach((title, index) => all.push({lesson: index, title: title, place: qsTr("Lesson"), key: ""}));
        commands = all;
        query.clear();
        open();
        query.forceActiveFocus();
    }
    function perform(row: int): void {
        const command = commands[found[row]];
        const item = command?.item as MenuItem;
        close();
        if (command?.lesson !== undefined)
            Workbench.playground.course.open(command.lesson);
        else if (item)
            item.action ? item.action.trigger() : item.triggered();
    }

    x: Math.round((parent.width - width) / 2)
    y: Math.round(parent.height * 0.08)
    closePolicy: T.Popup.CloseOnEscape | T.Popup.CloseOnPressOutside
    contentWidth: 520 * Theme.scale
    modal: true
    padding: Theme.gap

    onFoundChanged: rows.currentIndex = 0

    CommandSearch {
        id: search
    }

    T.Overlay.modal: Rectangle {
        color: Theme.tinted(Theme.shade, 0.25)
    }
    contentItem: ColumnLayout {
        spacing: 6

        Field {
            id: query

            Layout.fillWidth: true
            Layout.preferredHeight: Theme.controlHeight + 6
            glyph: "search"
            objectName: "command"
            placeholderText: qsTr("Type a command")

            Keys.onDownPressed: rows.incrementCurrentIndex()
            Keys.onUpPressed: rows.decrementCurrentIndex()
            onAccepted: finder.perform(Math.max(0, rows.currentIndex))
        }
        ScrollList {
            id: rows

            Layout.fillWidth: true
            Layout.preferredHeight: Math.min(count, 12) * Theme.controlHeight
            model: finder.found.length
            visible: count > 0

            delegate: ListRow {
                id: row

                required property int index
                readonly property var command: finder.commands[finder.found[index]] ?? ({title: "", place: "", key: ""})

                width: rows.width - 8
                height: Theme.controlHeight
                highlighted: rows.currentIndex === index
                text: command.title

                onClicked: finder.perform(index)

                contentItem: RowLayout {
                    spacing: 10

                    Label {
                        Layout.maximumWidth: row.width * 0.62
                        text: row.command.title
                    }
                    Label {
                        Layout.fillWidth: true
                        color: Theme.muted
                        font.pixelSize: Theme.smallSize
                        text: row.command.place
                    }
                    Aside {
                        text: row.command.key
                    }
                }
            }
        }
        Hint {
            Layout.margins: Theme.gap
            text: qsTr("No command that can be used now has these words.")
            visible: rows.count === 0
        }
    }
}
