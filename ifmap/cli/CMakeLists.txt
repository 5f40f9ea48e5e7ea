find_package(CLI11 REQUIRED)

add_executable(ifmap_command
  arguments.cpp console.cpp demo.cpp dump.cpp load.cpp main.cpp mark.cpp mock.cpp mock_commands.cpp
  connection.cpp register.cpp signals.cpp watch.cpp)
ifmap_configure(ifmap_command)
set_target_properties(ifmap_command PROPERTIES OUTPUT_NAME ifmap)
target_compile_definitions(ifmap_command PRIVATE IFMAP_VERSION="${PROJECT_VERSION}")
target_link_libraries(ifmap_command PRIVATE ifmap::client ifmap::mock ifmap::zookeeper CLI11::CLI11 Threads::Threads)
