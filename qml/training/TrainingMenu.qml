import Tensorscope.Views

Menu {
    id: menu

    required property TrainingActions actions

    implicitWidth: 360
    title: "&Train"

    MenuItem {
        action: menu.actions.chooseArchive
    }
    MenuItem {
        action: menu.actions.chooseFolder
    }
    MenuItem {
        action: menu.actions.testArchive
    }
    MenuItem {
        action: menu.actions.testFolder
    }
    MenuSeparator {}
    MenuItem {
        action: menu.actions.train
    }
    MenuItem {
        action: menu.actions.step
    }
    MenuItem {
        action: menu.actions.walk
    }
    MenuSeparator {}
    MenuItem {
        action: menu.actions.loadWeights
    }
    MenuItem {
        action: menu.actions.save
    }
    MenuItem {
        action: menu.actions.saveWeights
    }
}
