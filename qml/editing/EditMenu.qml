import Tensorscope.Views

Menu {
    required property ChangeActions actions

    groups: [
        [actions.undo, actions.redo, actions.undoAll],
        [actions.edit, actions.zero, actions.paint, actions.replace, actions.fix],
        [actions.mark, actions.cut]
    ]
    implicitWidth: 360
    title: qsTr("&Edit")
}
