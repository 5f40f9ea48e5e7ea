#include <exception>
#include <iostream>

#include "ifmap/cli/arguments.hpp"
#include "ifmap/cli/console.hpp"

int main(int argc, char** argv) {
  using namespace ifmap;
  cli::Exit status = cli::Exit::bad_input;
  try {
    std::cerr.tie(nullptr);  // A log line must not wait for a stuck reader of the output.
    status = cli::parse_arguments({argv, static_cast<std::size_t>(argc)})();
  } catch (const Exception& error) {
    cli::log(LogLevel::error, error.what());
    if (error.cause() != Cause::bad_input) status = cli::Exit::no_server;
  } catch (const std::exception& error) {
    cli::log(LogLevel::error, error.what());
  }
  return static_cast<int>(status);
}
