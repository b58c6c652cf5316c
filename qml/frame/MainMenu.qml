pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// The menus. Once they close, the keys go back to whatever had them.
T.MenuBar {
    id: bar

    required property Actions actions
    readonly property Item focused: Window.activeFocusItem
    property Item lender: null
    readonly property Later returning: Later {
        onTriggered: {
            if (!bar.isOpen() && bar.holds(bar.focused) && bar.lender?.visible)
                bar.lender.forceActiveFocus();
        }
    }
    readonly property list<Menu> every: [
        FileMenu {
            actions: bar.actions
        },
        EditMenu {
            actions: bar.actions.changing
            exporting: bar.actions.exporting
            applies: bar.actions.runsModel
        },
        RunMenu {
            actions: bar.actions
        },
        TrainingMenu {
            actions: bar.actions.training
            applies: Workbench.revisions.trainable
        },
        PlaygroundMenu {
            actions: bar.actions.playground
            applies: Workbench.playground.document.active
        },
        ViewMenu {
            actions: bar.actions
        },
        Menu {
            title: qsTr("&Help")

            MenuItem {
                action: bar.actions.commands
                objectName: "palette"
            }
            MenuItem {
                action: bar.actions.manual
            }
            MenuItem {
                action: bar.actions.playground.functions
            }
            MenuItem {
                action: bar.actions.help
            }
        }
    ]
    readonly property var applying: Array.from(every).filter(menu => menu.applies)

    // The arrow keys would still open a menu whose title is only hidden, and Qt 6.4 misplaces one that is inserted.
    function arrange(): void {
        while (count > 0)
            takeMenu(count - 1).close();
        for (const menu of applying)
            addMenu(menu);
    }
    function isOpen(): bool {
        for (let i = 0; i < count; ++i) {
            if (menuAt(i).visible)
                return true;
        }
        return false;
    }
    // Whether an item is the bar's, or the bare window, where a menu that closes may leave the keys.
    function holds(item: Item): bool {
        return item === null || item === bar || item instanceof T.MenuBarItem || item === Window.contentItem || item.parent === Window.contentItem;
    }

    // With room for a model's menus, so that what follows stays in place.
    implicitWidth: Math.max(contentWidth, Math.round(272 * Theme.scale))
    implicitHeight: Theme.controlHeight
    Component.onCompleted: {
        arrange();
        applyingChanged.connect(arrange);
    }
    onFocusedChanged: {
        if (!isOpen() && !holds(focused))
            lender = focused;
    }

    contentItem: Row {
        Repeater {
            model: bar.contentModel
        }
    }
    delegate: T.MenuBarItem {
        id: item

        readonly property bool lit: pointer.hovered || (menu?.visible ?? false) || (highlighted && activeFocus)

        implicitWidth: implicitContentWidth + 14
        implicitHeight: Theme.controlHeight
        // Qt leaves the bar armed if a menu closes while its title is hovered, so the handler below stands in.
        hoverEnabled: false

        HoverHandler {
            id: pointer

            onHoveredChanged: {
                if (hovered && bar.isOpen() && !item.menu.visible)
                    item.triggered();
            }
        }
        Connections {
            function onClosed(): void {
                bar.returning.restart();
            }

            target: item.menu
        }

        background: Rectangle {
            color: item.lit ? Theme.hover : "transparent"
            radius: Theme.radius
        }
        contentItem: Label {
            color: item.lit ? Theme.text : Theme.muted
            horizontalAlignment: Text.AlignHCenter
            text: item.text.replace("&", "")
        }
    }
}
