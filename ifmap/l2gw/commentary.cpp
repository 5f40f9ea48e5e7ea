#include "ifmap/l2gw/commentary.hpp"

#include "base/escape.hpp"
#include "ifmap/l2gw/keys.hpp"
#include "ifmap/program/console.hpp"

namespace ifmap_v1::l2gw {

void Commentary::operator()(const reconcile::Status& status) {
  std::set<std::string> lines;
  const auto say = [&](LogLevel level, const std::string& line, const std::string& age = {}) {
    if (lines.insert(line).second && !said_.contains(line)) cli::log(level, printable(line) + age);
  };
  const auto complain = [&](const std::string& subject, const reconcile::Problem& problem) {
    if (problem.attempts == 0) return say(LogLevel::warning, subject + ": " + problem.message);
    const auto age =
        std::chrono::round<std::chrono::seconds>(std::chrono::steady_clock::now() - problem.since);
    say(LogLevel::warning, subject + ", attempt " + std::to_string(problem.attempts) + ": " + problem.message,
        " (for " + std::to_string(age.count()) + " s)");
  };
  if (status.device)
    complain(status.role == reconcile::Role::fenced ? "fenced" : "the device", *status.device);
  for (const auto& [key, problem] : status.problems) {
    // Such a switch is about to be written, or has a line of its own.
    if (!problem.message.starts_with("it waits for " + switch_key({}))) complain(key, problem);
  }
  if (!vtep_->limitation().empty()) say(LogLevel::warning, vtep_->limitation());
  if (status.role == reconcile::Role::leading) {
    for (const std::string& fault : vtep_->faults()) say(LogLevel::warning, fault);
  }
  if (status.is_converged && vtep_->faults().empty()) say(LogLevel::info, "the device is equal to the graph");
  said_ = std::move(lines);
}

}  // namespace ifmap_v1::l2gw
