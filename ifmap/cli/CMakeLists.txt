find_package(CLI11 REQUIRED)

# The options, logging and signals, which the example agent shares.
add_library(ifmap_command_line STATIC connection.cpp connection_options.cpp console.cpp signals.cpp)
ifmap_configure(ifmap_command_line)
target_link_libraries(ifmap_command_line PUBLIC ifmap::client ifmap::zookeeper CLI11::CLI11 Threads::Threads)

add_executable(ifmap_command
  arguments.cpp demo.cpp destination.cpp diff.cpp dump.cpp load.cpp main.cpp mark.cpp mock.cpp mock_commands.cpp
  progress_bar.cpp register.cpp release.cpp sources.cpp status.cpp watch.cpp)
ifmap_configure(ifmap_command)
set_target_properties(ifmap_command PROPERTIES OUTPUT_NAME ifmap)
target_compile_definitions(ifmap_command PRIVATE IFMAP_VERSION="${PROJECT_VERSION}")
target_link_libraries(ifmap_command PRIVATE ifmap_command_line ifmap::mock)
