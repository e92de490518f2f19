# Completes the build tree to the shape of an installation, and installs that shape. So plugins
# build against a checkout's build folder just as they do against an installed qloom.
include(CMakePackageConfigHelpers)

set(package ${PROJECT_BINARY_DIR}/lib/cmake/qloom)
file(COPY cmake/qloomConfig.cmake cmake/QloomPlugin.cmake cmake/plugin-exports.map
  DESTINATION ${package})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cmake/qloomConfig.cmake)
write_basic_package_version_file(${package}/qloomConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${package} DESTINATION lib/cmake)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/qloom ${PROJECT_BINARY_DIR}/share/qloom)
foreach(library IN LISTS QLOOM_PLUGIN_LIBRARIES)
  set(headers ${PROJECT_SOURCE_DIR}/framework/${library}/include/qloom/${library})
  file(CREATE_LINK ${headers} ${PROJECT_BINARY_DIR}/include/qloom/${library} SYMBOLIC)
  install(DIRECTORY ${headers} DESTINATION include/qloom)
  set_target_properties(qloom_${library} PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/qloom)
  install(TARGETS qloom_${library} ARCHIVE DESTINATION lib/qloom)
endforeach()

foreach(folder configs docs examples experiments python templates)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/qloom/${folder}
    SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION share/qloom
    PATTERN build EXCLUDE PATTERN runs EXCLUDE PATTERN __pycache__ EXCLUDE PATTERN *.egg-info EXCLUDE)
endforeach()

# Each file looks for its libraries first in the environment that `./dev install` makes under
# lib/qloom/env, then in the prefix itself, as in a conda package.
function(qloom_install_binary target folder)
  file(RELATIVE_PATH lib /${folder} /lib)
  set_target_properties(${target} PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH_USE_LINK_PATH ON
    INSTALL_RPATH "$ORIGIN/${lib}/qloom/env/lib;$ORIGIN/${lib}")
  install(TARGETS ${target} DESTINATION ${folder})
endfunction()

qloom_install_binary(qloom bin)
qloom_install_binary(qloom-manifest libexec/qloom)
foreach(plugin IN LISTS plugins)
  qloom_install_binary(${plugin} lib/qloom/plugins)
  install(FILES ${QLOOM_PLUGIN_DIR}/${plugin}.plugin.json DESTINATION lib/qloom/plugins)
endforeach()
