import Tensorscope.Views

Menu {
    required property TrainingActions actions

    groups: [
        [actions.chooseArchive, actions.chooseFolder, actions.testArchive, actions.testFolder],
        [actions.train, actions.step, actions.walk]
    ]
    implicitWidth: 360
    title: qsTr("&Train")
}
