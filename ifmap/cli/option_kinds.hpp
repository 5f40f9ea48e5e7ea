#pragma once

#include <chrono>
#include <cmath>
#include <filesystem>

#include <CLI/CLI.hpp>

#include "common/number.hpp"

// Kinds of option, each with an error that says what was expected.
namespace ifmap::cli {

using CLI::App;
using CLI::Option;
using std::chrono::milliseconds;

inline Option* add_parsed(App& app, const std::string& name, const std::string& kind, const std::string& help,
                          const std::function<void(const std::string&)>& store) {
  return app.add_option_function<std::string>(name, store, help)->type_name(kind);
}

template <class Number>
Number parse_number(const std::string& option, std::string_view text, Number least, Number most,
                    std::string_view expected) {
  const std::optional<Number> value = number_in<Number>(text);
  if (value && *value >= least && *value <= most) return *value;
  throw std::invalid_argument{option + ": expected " + std::string{expected} + ", not '" + std::string{text} +
                              "'"};
}

/// CLI11 would read "-1" as a huge unsigned number, and "010" as octal.
template <class Number, class Target>
Option* add_count(App& app, const std::string& name, Target& target, const std::string& help,
                  Number least = 0) {
  return add_parsed(app, name, "N", help, [&target, name, least](const std::string& text) {
    constexpr Number most = std::numeric_limits<Number>::max();
    target = parse_number(name, text, least, most,
                          "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  });
}

template <class Target>
Option* add_seconds(App& app, const std::string& name, Target& target, const std::string& help) {
  return add_parsed(app, name, "SECONDS", help, [&target, name](const std::string& text) {
    target =
        milliseconds{std::llround(1000 * parse_number(name, text, 0.001, 3e8, "seconds, such as 30 or 0.5"))};
  });
}

template <class Enum>
Option* add_choice(App& app, const std::string& name, Enum& target,
                   std::vector<std::pair<std::string, Enum>> choices, const std::string& help) {
  std::string listed;
  for (const auto& [word, value] : choices) listed += (listed.empty() ? "" : "|") + word;
  return add_parsed(app, name, listed, help,
                    [&target, name, listed, choices = std::move(choices)](const std::string& text) {
                      const auto choice =
                          std::ranges::find(choices, text, &std::pair<std::string, Enum>::first);
                      if (choice == choices.end())
                        throw std::invalid_argument{name + ": expected " + listed + ", not '" + text + "'"};
                      target = choice->second;
                    });
}

inline Option* add_file(App& app, const std::string& name, std::filesystem::path& target,
                        const std::string& help) {
  return add_parsed(app, name, "FILE", help, [&target](const std::string& text) { target = text; });
}

}  // namespace ifmap::cli
