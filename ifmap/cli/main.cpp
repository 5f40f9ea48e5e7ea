#include "ifmap/cli/arguments.hpp"

int main(int argc, char** argv) {
  return ifmap::cli::run_program(
      "ifmap", [&] { return ifmap::cli::parse_arguments({argv, static_cast<std::size_t>(argc)})(); });
}
