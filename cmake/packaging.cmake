# What `cmake --install` delivers. packaging/debian splits it into packages.
include(CMakePackageConfigHelpers)

set(libraries ifmap_base ifmap_db ifmap_reconcile ifmap_http ifmap_discovery ifmap_client ifmap_relay ifmap_mock)
set(header_directories
  base/include/ db/include/ db/reconcile/include/ discovery/include/ ifmap/include/ ifmap/relay/include/
  ifmap/mock/include/)
if(IFMAP_WITH_ZOOKEEPER)
  list(APPEND libraries ifmap_zookeeper)
  list(APPEND header_directories discovery/zookeeper/include/)
endif()

install(TARGETS ${libraries} EXPORT targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${header_directories} TYPE INCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
if(IFMAP_BUILD_COMMAND)
  install(TARGETS ifmap_command l2gw-agent)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/reference/man/ TYPE MAN)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/reference/bash-completion ${PROJECT_BINARY_DIR}/reference/zsh TYPE DATA)
endif()

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/ifmap-client)
install(EXPORT targets NAMESPACE ifmap:: FILE ifmap-client-targets.cmake DESTINATION ${package_directory})
write_basic_package_version_file(ifmap-client-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/ifmap-client-config.cmake ${PROJECT_BINARY_DIR}/ifmap-client-config-version.cmake
        DESTINATION ${package_directory})

# The libraries are static, so what they link to is part of `Libs`.
function(install_pkg_config name requires libs)
  file(RELATIVE_PATH to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install_pkg_config(ifmap-client "fmt openssl pugixml zlib"
  "-lifmap_client -lifmap_discovery -lifmap_http -lifmap_reconcile -lifmap_db -lifmap_base -lboost_json -lboost_container -lboost_program_options -lboost_url -pthread")
install_pkg_config(ifmap-relay ifmap-client -lifmap_relay)
install_pkg_config(ifmap-mock ifmap-client -lifmap_mock)
if(IFMAP_WITH_ZOOKEEPER)
  install_pkg_config(ifmap-zookeeper ifmap-client "-lifmap_zookeeper -lzookeeper_mt")
endif()
