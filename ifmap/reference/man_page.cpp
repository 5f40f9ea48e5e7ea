#include <algorithm>
#include <sstream>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "ifmap/reference/writers.hpp"

namespace ifmap_v1::reference {
namespace {

/// Unescaped, roff would set hyphens and quotes that a shell does not take.
std::string roff(std::string text) {
  boost::replace_all(text, "\\", "\\e");
  boost::replace_all(text, "-", "\\-");
  boost::replace_all(text, "'", "\\(aq");
  boost::replace_all(text, "`", "\\(ga");
  return text;
}

void write_synopsis(std::ostream& out, const Usage& usage, bool has_commands) {
  out << ".SH SYNOPSIS\n.B " << roff(usage.name()) << '\n';
  if (has_commands) out << "COMMAND\n";
  for (const OptionUsage& option : usage.options) {
    if (option.is_required) {
      out << roff(option.title()) << '\n';
    } else if (option.names.empty()) {
      out << '[' << roff(option.title()) << "]\n";
    }
  }
  out << "[OPTION]...\n";
}

void write_options(std::ostream& out, const Usage& usage) {
  std::vector<std::string> groups{std::string{own_group}};
  for (const OptionUsage& option : usage.options) {
    if (std::ranges::count(groups, option.group) == 0) groups.push_back(option.group);
  }
  out << ".SH OPTIONS\n";
  for (const std::string& group : groups) {
    if (group != own_group) out << ".SS " << roff(group) << '\n';
    for (const OptionUsage& option : usage.options) {
      if (option.group != group) continue;
      out << ".TP\n.B " << roff(option.title()) << '\n' << roff(option.meaning) << ".\n";
      if (!option.default_value.empty()) out << "Default: " << roff(option.default_value) << ".\n";
    }
  }
}

/// Prose is filled. A line that is indented or has columns is an example, and stays as it is.
void write_notes(std::ostream& out, const Usage& usage) {
  out << ".SH NOTES\n";
  std::istringstream lines{usage.notes};
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) {
      out << ".PP\n";
    } else if (line.find("  ") != std::string::npos) {
      out << ".EX\n" << roff(line) << "\n.EE\n";
    } else {
      out << roff(line) << '\n';
    }
  }
}

}  // namespace

std::string man_page(const Program& program, const Usage& usage) {
  const bool has_commands = usage.command.empty() && !program.commands.empty();
  std::ostringstream out;
  out << fmt::format(".TH {} 1 \"\" \"ifmap\\-client {}\"\n.ad l\n.nh\n",
                     roff(boost::to_upper_copy(usage.name("-"))), IFMAP_VERSION);
  out << ".SH NAME\n" << roff(usage.name("-")) << " \\- " << roff(usage.summary) << '\n';
  write_synopsis(out, usage, has_commands);
  if (has_commands) {
    out << ".SH COMMANDS\n";
    for (const Usage& command : program.commands)
      out << ".TP\n.BR " << roff(command.name("-")) << " (1)\n" << roff(command.summary) << ".\n";
  }
  write_options(out, usage);
  write_notes(out, usage);
  out << ".SH SEE ALSO\n";
  if (!has_commands) out << ".BR ifmap (1).\n";
  out << "The manual starts at /usr/share/doc/ifmap\\-client/README.md.\n";
  return std::move(out).str();
}

}  // namespace ifmap_v1::reference
