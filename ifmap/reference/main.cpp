#include <filesystem>
#include <fstream>
#include <span>

#include "ifmap/program/console.hpp"
#include "ifmap/reference/writers.hpp"

namespace ifmap_v1::reference {
namespace {

void write(const std::filesystem::path& path, const std::string& text) {
  std::filesystem::create_directories(path.parent_path());
  if (!(std::ofstream{path} << text << std::flush))
    throw std::invalid_argument{"cannot write " + path.string()};
}

/// The directories have the names that they are installed under.
void write_all(const std::filesystem::path& directory) {
  std::filesystem::remove_all(directory / "man");
  const std::vector<Program> programs = all_programs();
  for (const Program& program : programs) {
    const std::string name = program.own.name();
    write(directory / "man/man1" / (name + ".1"), man_page(program, program.own));
    for (const Usage& command : program.commands)
      write(directory / "man/man1" / (command.name("-") + ".1"), man_page(program, command));
    write(directory / "bash-completion/completions" / name, bash_completion(program));
    write(directory / "zsh/vendor-completions" / ("_" + name), zsh_completion(program));
  }
  write(directory / "options.md", options_page(programs));
}

}  // namespace
}  // namespace ifmap_v1::reference

int main(int argc, char** argv) {
  return ifmap_v1::cli::run_program("write_reference", [&] {
    const std::span arguments{argv, static_cast<std::size_t>(argc)};
    if (arguments.size() != 2) throw std::invalid_argument{"usage: write_reference DIRECTORY"};
    ifmap_v1::reference::write_all(arguments[1]);
    return ifmap_v1::cli::Exit::done;
  });
}
