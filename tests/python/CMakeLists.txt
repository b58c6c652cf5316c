file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
list(TRANSFORM tests REPLACE "^test_(.*)\\.py$" "\\1")
foreach(test ${tests})
    add_test(NAME python_${test} COMMAND python3 -B -m tests.python test_${test} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(python_${test} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
        ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:$<TARGET_FILE_DIR:tensorscope-cli>")
endforeach()
