#include "ifmap/reference/usage.hpp"

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include "ifmap/cli/arguments.hpp"
#include "ifmap/l2gw/settings.hpp"

namespace ifmap_v1::reference {
namespace {

OptionUsage usage_of(const CLI::Option& option) {
  OptionUsage usage{.meaning = option.get_description(),
                    .group = option.get_group(),
                    .is_required = option.get_required(),
                    .is_repeatable = option.get_expected_max() > 1};
  for (const std::string& name : option.get_snames()) usage.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) usage.names.push_back("--" + name);
  if (usage.names.empty()) {
    usage.value = option.get_name();
  } else if (option.get_expected_max() > 0) {
    usage.value = option.get_type_name();
  }
  // Our help ends with the default, in brackets.
  if (const std::size_t open = usage.meaning.rfind(" ("); usage.meaning.ends_with(')')) {
    usage.default_value = usage.meaning.substr(open + 2, usage.meaning.size() - open - 3);
    usage.meaning.erase(open);
  }
  return usage;
}

Usage usage_of(const CLI::App& app, const std::string& program, const std::string& command) {
  Usage usage{program, command, app.get_description(), app.get_footer(), {}};
  for (const CLI::Option* option : app.get_options()) {
    const bool is_hidden = option->get_group().empty();
    if (!is_hidden && option != app.get_help_ptr()) usage.options.push_back(usage_of(*option));
  }
  return usage;
}

Program program_of(const CLI::App& app) {
  Program program{usage_of(app, app.get_name(), ""), {}};
  for (const CLI::App* command : app.get_subcommands({}))
    program.commands.push_back(usage_of(*command, app.get_name(), command->get_name()));
  return program;
}

}  // namespace

std::string OptionUsage::title() const {
  if (names.empty()) return value + (is_repeatable ? "..." : "");
  return fmt::format("{}{}{}", fmt::join(names, ", "), value.empty() ? "" : " ", value);
}

std::vector<std::string> OptionUsage::choices() const {
  std::vector<std::string> words;
  if (value.find('|') != std::string::npos) boost::split(words, value, boost::is_any_of("|"));
  return words;
}

std::string Usage::name(std::string_view between) const {
  return command.empty() ? program : fmt::format("{}{}{}", program, between, command);
}

std::vector<Program> all_programs() {
  CLI::App command;
  std::function<cli::Exit()> chosen;
  cli::define_commands(command, chosen);

  CLI::App agent;
  l2gw::Settings settings;
  l2gw::define_options(agent, settings);
  return {program_of(command), program_of(agent)};
}

}  // namespace ifmap_v1::reference
