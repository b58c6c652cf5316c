#pragma once

// The parts of the lessons' test program. Each gives its count of failures.
int testBuiltInLessons(int argc, char** argv);
int testLessonFormat(int argc, char** argv);
int testLatex(int argc, char** argv);
int testPlots(int argc, char** argv);
