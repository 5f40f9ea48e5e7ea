#pragma once

#include <string>
#include <vector>

namespace ifmap_v1::reference {

struct OptionUsage {
  std::vector<std::string> names;  ///< Such as `-o` and `--output`. Empty for an argument.
  std::string value;               ///< Such as `FILE` or `text|json`. Empty for a switch.
  std::string meaning;
  std::string default_value;  ///< Empty if there is none.
  std::string group;
  bool is_required = false;
  bool is_repeatable = false;

  /// Such as `-o, --output FILE`.
  [[nodiscard]] std::string title() const;
  /// Empty unless the value is one of a few words.
  [[nodiscard]] std::vector<std::string> choices() const;

  bool operator==(const OptionUsage&) const = default;
};

/// The group of a command's own options. Commands share the others.
inline constexpr std::string_view own_group = "Options";

/// What `--help` says of a program or of one of its commands.
struct Usage {
  std::string program;
  std::string command;  ///< Empty for the program itself.
  std::string summary;
  std::string notes;  ///< Mostly examples, laid out for a terminal.
  std::vector<OptionUsage> options;

  /// Such as `ifmap dump`, with that between the two words.
  [[nodiscard]] std::string name(std::string_view between = " ") const;
};

struct Program {
  Usage own;
  std::vector<Usage> commands;
};

std::vector<Program> all_programs();

}  // namespace ifmap_v1::reference
