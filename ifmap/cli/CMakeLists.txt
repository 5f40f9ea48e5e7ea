add_executable(ifmap_command
  arguments.cpp demo.cpp destination.cpp diff.cpp dump.cpp load.cpp main.cpp mark.cpp mock.cpp mock_commands.cpp
  progress_bar.cpp publish.cpp register.cpp relay.cpp release.cpp share.cpp sources.cpp status.cpp watch.cpp)
ifmap_configure(ifmap_command)
set_target_properties(ifmap_command PROPERTIES OUTPUT_NAME ifmap)
target_compile_definitions(ifmap_command PRIVATE IFMAP_VERSION="${PROJECT_VERSION}")
target_link_libraries(ifmap_command PRIVATE ifmap_program ifmap::mock ifmap::relay)
