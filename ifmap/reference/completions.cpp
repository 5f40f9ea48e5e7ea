#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "ifmap/reference/writers.hpp"

namespace ifmap_v1::reference {
namespace {

/// `A` and `B` are the two sides of `diff`.
bool takes_a_file(const OptionUsage& option) {
  return option.value == "FILE" || option.value == "A" || option.value == "B";
}

/// What to offer, as arguments of compgen. The first case that fits the word before the cursor counts.
std::string bash_cases(const Usage& usage, const std::vector<Usage>& commands) {
  std::string cases;
  std::vector<std::string> words{"--help"};
  bool has_file_arguments = false;
  for (const OptionUsage& option : usage.options) {
    words.insert(words.end(), option.names.begin(), option.names.end());
    if (option.names.empty()) {
      has_file_arguments = has_file_arguments || takes_a_file(option);
    } else if (!option.value.empty()) {
      const std::string offer =
          takes_a_file(option) ? "-f" : fmt::format("-W '{}'", fmt::join(option.choices(), " "));
      cases += fmt::format("        {}) offer=({}) ;;\n", fmt::join(option.names, " | "), offer);
    }
  }
  for (const Usage& command : commands) words.push_back(command.command);
  return fmt::format("      case $previous in\n{}        *) offer=({}-W '{}') ;;\n      esac\n      ;;\n",
                     cases, has_file_arguments ? "-f " : "", fmt::join(words, " "));
}

/// For use inside single quotes, in a specification of _arguments.
std::string for_zsh(std::string text) {
  for (const std::string special : {"[", "]", ":"}) boost::replace_all(text, special, "\\" + special);
  return boost::replace_all_copy(text, "'", R"('\'')");
}

std::string zsh_arguments(const Usage& usage) {
  std::string call = "_arguments '--help[Print the help]'";
  for (const OptionUsage& option : usage.options) {
    std::string action = takes_a_file(option) ? "_files" : " ";
    if (!option.choices().empty()) action = fmt::format("({})", fmt::join(option.choices(), " "));
    const std::string value =
        option.value.empty() ? "" : fmt::format(":{}:{}", for_zsh(option.value), action);
    const std::string_view repeats = option.is_repeatable ? "*" : "";
    if (option.names.empty()) call += fmt::format(" \\\n  '{}{}'", repeats, value);
    for (const std::string& name : option.names)
      call += fmt::format(" \\\n  '{}{}[{}]{}'", repeats, name, for_zsh(option.meaning), value);
  }
  return call + "\n";
}

}  // namespace

std::string bash_completion(const Program& program) {
  std::string cases;
  for (const Usage& command : program.commands)
    cases += fmt::format("    {})\n{}", command.command, bash_cases(command, {}));
  cases += "    *)\n" + bash_cases(program.own, program.commands);
  return fmt::format(R"(# shellcheck shell=bash
_{function}() {{
  local word=$2 previous=$3 command='' offer
  ((COMP_CWORD < 2)) || command=${{COMP_WORDS[1]}}
  case $command in
{cases}  esac
  mapfile -t COMPREPLY < <(compgen "${{offer[@]}}" -- "$word")
}}
complete -o filenames -F _{function} {program}
)",
                     fmt::arg("function", boost::replace_all_copy(program.own.name(), "-", "_")),
                     fmt::arg("cases", cases), fmt::arg("program", program.own.name()));
}

std::string zsh_completion(const Program& program) {
  const std::string head = "#compdef " + program.own.name() + "\n";
  if (program.commands.empty()) return head + zsh_arguments(program.own);
  std::string commands;
  std::string cases;
  for (const Usage& command : program.commands) {
    commands += fmt::format("    '{}:{}'\n", command.command, for_zsh(command.summary));
    cases += fmt::format("{})\n{};;\n", command.command, zsh_arguments(command));
  }
  return head + fmt::format(R"(if ((CURRENT == 2)); then
  local -a subcommands=(
{}  )
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                            commands, cases);
}

}  // namespace ifmap_v1::reference
