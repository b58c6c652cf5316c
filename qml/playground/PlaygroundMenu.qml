import Tensorscope.Views

Menu {
    required property PlaygroundActions actions

    groups: [
        [actions.save, actions.saveAs, actions.saveTrace, actions.revert, actions.close],
        [actions.run, actions.stop, actions.allow],
        [actions.descend, actions.plots.enlarge, actions.plots.play],
        [actions.lessons.answer, actions.lessons.previous, actions.lessons.next, actions.lessons.forget]
    ]
    implicitWidth: 360 * Theme.scale
    title: qsTr("&Script")
}
