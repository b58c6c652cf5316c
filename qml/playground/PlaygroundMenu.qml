import QtQuick
import Tensorscope.Views

Menu {
    id: menu

    required property PlaygroundActions actions

    implicitWidth: 360 * Theme.scale
    title: "&Script"

    MenuItem {
        action: menu.actions.open
    }
    MenuItem {
        action: menu.actions.save
    }
    MenuItem {
        action: menu.actions.saveAs
    }
    MenuItem {
        action: menu.actions.saveTrace
    }
    MenuItem {
        action: menu.actions.revert
    }
    MenuItem {
        action: menu.actions.close
    }
    MenuSeparator {}

    MenuItem {
        action: menu.actions.run
    }
    MenuItem {
        action: menu.actions.stop
    }
    MenuItem {
        action: menu.actions.allow
    }
    MenuSeparator {}

    MenuItem {
        action: menu.actions.descend
    }
    MenuItem {
        action: menu.actions.answer
    }
    MenuItem {
        action: menu.actions.previousLesson
    }
    MenuItem {
        action: menu.actions.nextLesson
    }
}
