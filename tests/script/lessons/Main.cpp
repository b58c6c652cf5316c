#include "tests/script/lessons/Suites.h"

#include <QGuiApplication>

int main(int argc, char** argv)
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QGuiApplication application(argc, argv);
    int failures = 0;
    for (const auto suite : {testLessonFormat, testLatex, testPlots, testBuiltInLessons})
        failures += suite(argc, argv);
    return failures > 0 ? 1 : 0;
}
