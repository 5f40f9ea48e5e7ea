#include <algorithm>
#include <regex>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "ifmap/reference/writers.hpp"

namespace ifmap_v1::reference {
namespace {

constexpr std::string_view introduction = R"(# Options

Every option of `ifmap` and `l2gw-agent`, with its default. Each command has its own first, and those that several
commands share follow. [The command](command.md) explains what the commands do.

Times are in seconds, and may have a fraction. A size is in bytes, or has `K`, `M` or `G` after it for powers of 1024.

<!-- The build writes this page from the programs' help. `./dev format` brings it up to date. -->
)";

constexpr std::string_view table_head = "\n| Option | Default | Meaning |\n|---|---|---|\n";

using Names = std::vector<std::string>;

struct SharedOption {
  OptionUsage option;
  Names takers;
};

struct SharedGroup {
  std::string name;
  Names takers;
  std::vector<SharedOption> options;
};

/// Options, variables and examples are set as code, so that Markdown leaves them alone.
std::string markdown(const std::string& text) {
  static const std::regex code{
      R"(--[a-z-]+|\b[A-Z]+_[A-Z_*]+|'\*[^']*'|https?://[\w:]+|\w+:(?:PORT|HOST|PATH)[\w:\[\]]*)"};
  return std::regex_replace(text, code, "`$&`");
}

std::string row_of(const OptionUsage& option, const std::string& remark = {}) {
  std::string given = markdown(option.default_value);
  if (given.empty()) given = option.value.empty() ? "off" : "none";
  if (option.is_required) given = "required";
  return fmt::format("| `{}` | {} | {}{} |\n", boost::replace_all_copy(option.title(), "|", "\\|"), given,
                     markdown(option.meaning), remark);
}

std::string in_a_sentence(const Names& names) {
  if (names.size() == 1) return names.front();
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

void add_once(Names& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

void share(std::vector<SharedGroup>& groups, const OptionUsage& option, const std::string& taker) {
  auto group = std::ranges::find(groups, option.group, &SharedGroup::name);
  if (group == groups.end()) group = groups.insert(group, {.name = option.group});
  add_once(group->takers, taker);
  auto shared = std::ranges::find(group->options, option, &SharedOption::option);
  if (shared == group->options.end()) shared = group->options.insert(shared, {.option = option});
  add_once(shared->takers, taker);
}

std::string section_of(const Usage& usage, std::vector<SharedGroup>& groups) {
  std::string rows;
  Names links;
  for (const OptionUsage& option : usage.options) {
    if (option.group == own_group) {
      rows += row_of(option);
      continue;
    }
    share(groups, option, fmt::format("`{}`", usage.command.empty() ? usage.program : usage.command));
    std::string anchor = boost::replace_all_copy(option.group, "'", "");
    for (char& letter : anchor) letter = letter == ' ' ? '-' : static_cast<char>(std::tolower(letter));
    add_once(links, fmt::format("[{}](#{})", option.group, anchor));
  }
  return fmt::format("\n## {}\n\n{}.{}\n{}{}", usage.name(), usage.summary,
                     links.empty() ? "" : " It also takes the options under " + in_a_sentence(links) + ".",
                     rows.empty() ? "" : table_head, rows);
}

std::string remark_on(const Names& takers, Names others) {
  std::erase_if(others, [&](const std::string& name) { return std::ranges::count(takers, name) > 0; });
  if (others.empty()) return {};
  return others.size() < takers.size() ? ". Not for " + in_a_sentence(others)
                                       : ". Only for " + in_a_sentence(takers);
}

std::string section_of(const SharedGroup& group) {
  std::string section =
      fmt::format("\n## {}\n\nFor {}.\n{}", group.name, in_a_sentence(group.takers), table_head);
  for (const auto& [option, takers] : group.options)
    section += row_of(option, remark_on(takers, group.takers));
  return section;
}

}  // namespace

std::string options_page(const std::vector<Program>& programs) {
  std::string page{introduction};
  std::vector<SharedGroup> groups;
  for (const Program& program : programs) {
    if (program.commands.empty()) page += section_of(program.own, groups);
    for (const Usage& command : program.commands) page += section_of(command, groups);
  }
  for (const SharedGroup& group : groups) page += section_of(group);
  return page;
}

}  // namespace ifmap_v1::reference
