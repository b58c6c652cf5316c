import Tensorscope.Views

Menu {
    required property PlaygroundActions actions

    groups: [
        [actions.open, actions.save, actions.saveAs, actions.saveTrace, actions.revert, actions.close],
        [actions.run, actions.stop, actions.allow],
        [actions.descend, actions.answer, actions.previousLesson, actions.nextLesson]
    ]
    implicitWidth: 360 * Theme.scale
    title: "&Script"
}
