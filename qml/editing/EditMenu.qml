import QtQuick
import Tensorscope.Views

Menu {
    id: menu

    required property ChangeActions actions

    implicitWidth: 360
    title: "&Edit"

    MenuItem {
        action: menu.actions.undo
    }
    MenuItem {
        action: menu.actions.redo
    }
    MenuItem {
        action: menu.actions.undoAll
    }
    MenuSeparator {}
    MenuItem {
        action: menu.actions.edit
    }
    MenuItem {
        action: menu.actions.zero
    }
    MenuItem {
        action: menu.actions.paint
    }
    MenuItem {
        action: menu.actions.replace
    }
    MenuItem {
        action: menu.actions.fix
    }
    MenuSeparator {}
    MenuItem {
        action: menu.actions.mark
    }
    MenuItem {
        action: menu.actions.cut
    }
}
