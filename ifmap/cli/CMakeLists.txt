add_library(ifmap_cli STATIC
  arguments.cpp control.cpp demo.cpp destination.cpp diff.cpp dump.cpp file_contents.cpp file_publisher.cpp file_watch.cpp
  mark.cpp mock.cpp mock_commands.cpp progress_bar.cpp publish.cpp publishing_record.cpp register.cpp relay.cpp
  relay_files.cpp server_findings.cpp server_verdicts.cpp share.cpp sources.cpp status.cpp unknown_types.cpp verify.cpp watch.cpp)
ifmap_configure(ifmap_cli)
target_link_libraries(ifmap_cli PUBLIC ifmap_program ifmap::mock ifmap::relay)

add_executable(ifmap_command main.cpp)
ifmap_configure(ifmap_command)
set_target_properties(ifmap_command PROPERTIES OUTPUT_NAME ifmap)
target_link_libraries(ifmap_command PRIVATE ifmap_cli)

add_library(ifmap_static_start OBJECT EXCLUDE_FROM_ALL static_start.cpp)
ifmap_configure(ifmap_static_start)
if(IFMAP_STATIC)
  target_link_libraries(ifmap_command PRIVATE ifmap_static_start)
endif()
