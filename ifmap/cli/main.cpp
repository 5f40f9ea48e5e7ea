#include "ifmap/cli/arguments.hpp"

int main(int argc, char** argv) {
  return ifmap_v1::cli::run_program(
      "ifmap", [&] { return ifmap_v1::cli::parse_arguments({argv, static_cast<std::size_t>(argc)})(); });
}
