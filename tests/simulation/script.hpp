#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/simulation/world.hpp"

namespace ifmap_v1::sim {

using MakeSubject = std::function<std::unique_ptr<Subject>(const sync::Policy&, std::uint64_t seed)>;

/// Carries out the commands of tests/scenarios/README.md. A bad command, or an `expect` that fails, throws.
class Script {
 public:
  explicit Script(World& world, MakeSubject make_subject = shipped_client)
      : world_{&world}, make_subject_{std::move(make_subject)} {}

  /// Commands separated by semicolons. Only `wait` lets the client act between them.
  void run(std::string_view line);

  [[nodiscard]] const ClientOptions& options() const { return options_; }
  /// What the user has asked for, whatever a configuration file has made of the options.
  [[nodiscard]] EndOfRib chosen_mode() const { return chosen_mode_; }
  [[nodiscard]] bool has_a_hold_time() const { return has_a_hold_time_; }

 private:
  using Words = std::span<const std::string_view>;

  void run_command(std::string_view command);
  void repeat(std::string_view line);
  void fetch();
  void set(Words words);
  void list(Words names);
  void trouble_api(Words words);
  void seal(std::uint64_t generation);
  void control_publisher(std::string_view command);
  void expect(Words words);
  void expect_of_publisher(Words words);
  void change(std::string_view command, const std::string& name, Words words);
  bool change_items(std::string_view command, const std::string& name, Words words);
  void change_faults(std::string_view command, Server& server, Words words);

  World* world_;
  MakeSubject make_subject_;
  ClientOptions options_;
  EndOfRib chosen_mode_ = EndOfRib::marker;
  bool has_a_hold_time_ = false;
  std::uint64_t seed_ = 1;
  discovery::Listing listing_{.ordered = true};
  std::map<std::string, std::uint64_t> registrations_;
};

std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace ifmap_v1::sim
