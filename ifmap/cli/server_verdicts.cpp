#include "ifmap/cli/server_verdicts.hpp"

#include <tuple>

#include <fmt/format.h>

namespace ifmap_v1::cli {
namespace {

using Verdict = ServerFindings::Verdict;

/// The servers that may be right, and which of them has the best claim.
class Ranking {
 public:
  explicit Ranking(std::span<const Look> looks) : looks_{looks} {
    for (const Look& look : looks) {
      if (look.problem.empty() && !look.fails_its_digest) candidates_.push_back(&look);
    }
  }

  [[nodiscard]] ServerFindings judge(const Look& look) const {
    if (!look.problem.empty()) return {look.server, Verdict::unknown, look.problem};
    if (look.fails_its_digest) {
      return {look.server, Verdict::wrong, "it does not match its own digest",
              candidates_.empty() ? Discrepancies{} : between(look, best())};
    }
    if (!between(look, best()).empty() && rank_of(look) < rank_of(best()))
      return {look.server, Verdict::wrong, "it differs from " + best().server, between(look, best())};
    const auto is_a_rival = [&](const Look* other) {
      return !between(look, *other).empty() && rank_of(*other) >= rank_of(look);
    };
    if (const auto rival = std::ranges::find_if(candidates_, is_a_rival); rival != candidates_.end()) {
      // The differences are listed once.
      return {
          look.server, Verdict::differs,
          "nothing shows whether it or " + (*rival)->server + " is right; for Contrail, give --contrail-api",
          *rival < &look ? between(look, **rival) : Discrepancies{}};
    }
    if (look.matches_a_digest())
      return {look.server, Verdict::ok, fmt::format("its {} items match its digest", look.items)};
    if (!look.has_links) return {look.server, Verdict::unknown, "it has only a bare root"};
    if (candidates_.size() == 1)
      return {look.server, Verdict::unknown, "there is no API, digest or other server to compare it with"};
    if (allies_of(look) == 1) return {look.server, Verdict::ok, "it has the latest generation"};
    return {look.server, Verdict::ok, fmt::format("its {} items agree with another server's", look.items)};
  }

 private:
  [[nodiscard]] const Discrepancies& between(const Look& look, const Look& reference) const {
    return look.comparisons.at(static_cast<std::size_t>(&reference - looks_.data()));
  }

  /// With itself.
  [[nodiscard]] std::ptrdiff_t allies_of(const Look& look) const {
    return std::ranges::count_if(candidates_,
                                 [&](const Look* other) { return between(look, *other).empty(); });
  }

  /// Servers that restart together are empty together, so an empty one has no allies.
  [[nodiscard]] std::tuple<std::optional<std::uint64_t>, bool, std::ptrdiff_t> rank_of(
      const Look& look) const {
    return {look.marker ? look.marker->generation : std::nullopt, look.matches_a_digest(),
            look.has_links ? allies_of(look) : 1};
  }

  [[nodiscard]] const Look& best() const {
    return **std::ranges::max_element(candidates_, {}, [this](const Look* look) { return rank_of(*look); });
  }

  std::span<const Look> looks_;
  std::vector<const Look*> candidates_;
};

ServerFindings by_the_api(const Look& look) {
  if (!look.comparisons.empty() && !look.comparisons.front().empty())
    return {look.server, Verdict::wrong, "it differs from the API", look.comparisons.front()};
  if (!look.problem.empty()) return {look.server, Verdict::unknown, look.problem};
  const std::string exception =
      look.passed_over == 0 ? ""
                            : fmt::format(", except for {} that the API does not show", look.passed_over);
  return {look.server, Verdict::ok, fmt::format("its {} items agree with the API{}", look.items, exception)};
}

}  // namespace

std::vector<ServerFindings> judge_by_the_api(std::span<const Look> looks) {
  std::vector<ServerFindings> all;
  for (const Look& look : looks) all.push_back(by_the_api(look));
  return all;
}

std::vector<ServerFindings> judge_by_each_other(std::span<const Look> looks) {
  const Ranking ranking{looks};
  std::vector<ServerFindings> all;
  for (const Look& look : looks) all.push_back(ranking.judge(look));
  return all;
}

}  // namespace ifmap_v1::cli
