#pragma once

#include <chrono>
#include <cmath>
#include <filesystem>

#include <CLI/CLI.hpp>

#include "base/number.hpp"

// Kinds of option, each with an error that says what was expected.
namespace ifmap_v1::cli {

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
Option* add_seconds(App& app, const std::string& name, Target& target, const std::string& help,
                    double least = 0.001) {
  return add_parsed(app, name, "SECONDS", help, [&target, name, least](const std::string& text) {
    target =
        milliseconds{std::llround(1000 * parse_number(name, text, least, 3e8, "seconds, such as 30 or 0.5"))};
  });
}

/// Bytes, or with K, M or G after the number, powers of 1024.
template <class Size>
Option* add_size(App& app, const std::string& name, Size& target, const std::string& help) {
  return add_parsed(app, name, "SIZE", help, [&target, name](std::string_view text) {
    const std::size_t unit =
        text.empty() ? std::string_view::npos : std::string_view{"KMG"}.find(text.back());
    const std::size_t shift = unit == std::string_view::npos ? 0 : 10 * (unit + 1);
    if (shift > 0) text.remove_suffix(1);
    const Size most = std::numeric_limits<Size>::max() >> shift;
    target = parse_number<Size>(name, text, 1, most, "a size such as 4096, 64K, 500M or 2G") << shift;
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

/// An empty value is most likely a variable that was not set, and must not pass for the option's absence.
template <class Target>
Option* add_text(App& app, const std::string& name, const std::string& kind, Target& target,
                 const std::string& help) {
  return add_parsed(app, name, kind, help, [&target, name](const std::string& text) {
    if (text.empty()) throw std::invalid_argument{name + ": the value is empty"};
    target = text;
  });
}

inline Option* add_file(App& app, const std::string& name, std::filesystem::path& target,
                        const std::string& help) {
  return add_text(app, name, "FILE", target, help);
}

}  // namespace ifmap_v1::cli
