import Tensorscope.Views

Menu {
    required property ChangeActions actions
    required property ExportActions exporting

    groups: [
        [actions.undo, actions.redo, actions.undoAll],
        [actions.edit, actions.zero, actions.paint, actions.replace, actions.fix],
        [exporting.mark, exporting.cut]
    ]
    implicitWidth: 360
    title: qsTr("&Edit")
}
