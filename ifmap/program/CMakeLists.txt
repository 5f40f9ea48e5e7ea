find_package(CLI11 REQUIRED GLOBAL)

# The options, logging and signals that the command and the agent share.
add_library(ifmap_program STATIC
  connection.cpp connection_options.cpp console.cpp daemon.cpp introspection_flags.cpp shortages.cpp signals.cpp
  systemd.cpp)
ifmap_configure(ifmap_program)
target_compile_definitions(ifmap_program PUBLIC IFMAP_VERSION="${PROJECT_VERSION}")
target_link_libraries(ifmap_program PUBLIC ifmap::client ifmap::zookeeper CLI11::CLI11 Threads::Threads)
