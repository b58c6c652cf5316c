# What `cmake --install` and CPack ship: the component "programs", and the component "library".
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tensorscope)
install(TARGETS ${library_targets} EXPORT TensorscopeTargets ARCHIVE COMPONENT library)
install(EXPORT TensorscopeTargets NAMESPACE Tensorscope:: DESTINATION ${package_folder} COMPONENT library)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/TensorscopeConfig.cmake.in TensorscopeConfig.cmake
    INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(TensorscopeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/TensorscopeConfig.cmake ${PROJECT_BINARY_DIR}/TensorscopeConfigVersion.cmake
    DESTINATION ${package_folder} COMPONENT library)

# The library's interface, and then whatever that includes.
set(headers
    core/tensor/Operations.h core/autodiff/Walker.h core/cpu/CpuBackend.h gpu/VulkanBackend.h gpu/Devices.h
    core/graph/GraphBuilder.h core/formats/Opening.h core/formats/Saving.h core/formats/Npy.h core/formats/Safetensors.h
    core/formats/onnx/OnnxReader.h core/formats/onnx/OnnxWriter.h core/formats/tfjs/TfjsReader.h core/formats/tfjs/TfjsWriter.h
    core/debug/Inputs.h core/inspect/TensorView.h core/train/Trainer.h core/session/Session.h)
while(headers)
    list(POP_FRONT headers header)
    list(APPEND installed_headers ${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION ${include_folder}/${folder} COMPONENT library)
    file(STRINGS ${header} included REGEX "^#include \"")
    list(TRANSFORM included REPLACE "#include \"([^\"]*)\".*" "\\1")
    list(APPEND headers ${included})
    list(REMOVE_ITEM headers ${installed_headers})
endwhile()

install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/libtensorscope-dev RENAME copyright COMPONENT library)

if(TENSORSCOPE_APP)
    # The samples, the lessons and the PyTorch helper are inside the programs.
    set(data ${CMAKE_INSTALL_DATADIR})
    install(TARGETS tensorscope tensorscope-cli RUNTIME COMPONENT programs)
    install(FILES resources/desktop/tensorscope.desktop DESTINATION ${data}/applications COMPONENT programs)
    install(FILES resources/desktop/tensorscope.xml DESTINATION ${data}/mime/packages COMPONENT programs)
    install(FILES resources/icons/tensorscope.svg DESTINATION ${data}/icons/hicolor/scalable/apps COMPONENT programs)
    install(FILES README.md CHANGELOG.md DESTINATION ${data}/doc/tensorscope COMPONENT programs)
    install(DIRECTORY docs DESTINATION ${data}/doc/tensorscope COMPONENT programs)
    install(FILES LICENSE DESTINATION ${data}/doc/tensorscope RENAME copyright COMPONENT programs)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Tensorscope project")
set(CPACK_PACKAGE_DESCRIPTION "Opens ONNX, PyTorch, Hugging Face, GGUF, TensorFlow Lite, Keras and
TensorFlow.js models, runs them on Vulkan or the CPU, and steps through the forward and the backward pass.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME tensorscope)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
# What is loaded at run time, which dpkg-shlibdeps cannot see.
string(JOIN ", " CPACK_DEBIAN_PROGRAMS_PACKAGE_DEPENDS
    qml6-module-qtquick qml6-module-qtquick-layouts qml6-module-qtquick-templates qml6-module-qtquick-window
    qml6-module-qtqml qml6-module-qtqml-models qml6-module-qtqml-workerscript qt6-qpa-plugins qt6-image-formats-plugins
    fonts-inter fonts-jetbrains-mono fonts-dejavu-core fonts-stix)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_RECOMMENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd, qt6-wayland")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SUGGESTS python3)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libtensorscope-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libfmt-dev, libzip-dev, libicu-dev, libflatbuffers-dev, libhdf5-dev, libpcre2-dev, libsndfile1-dev, libsoxr-dev, nlohmann-json3-dev, pkgconf | pkg-config")
if(TENSORSCOPE_ONEDNN)
    string(APPEND CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS ", libdnnl-dev")
endif()
include(CPack)
