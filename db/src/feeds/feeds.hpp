#pragma once

#include <memory>
#include <vector>

#include "db/src/feeds/offers.hpp"
#include "db/src/feeds/selection.hpp"
#include "db/src/feeds/subgraphs.hpp"

namespace ifmap_v1::db {

/// All subscribers of one graph, and what each of them selects. Its caller holds GraphState::writing.
class Feeds {
 public:
  [[nodiscard]] bool empty() const { return filtered_.empty() && subgraphs_.empty(); }
  /// Of the latest version.
  [[nodiscard]] const StandingPtr& standing() const { return standing_; }

  // Each offers all that is selected in the latest version.
  void add(Selection selection, const std::shared_ptr<Subscriber>& subscriber, const VersionPtr& latest);
  void add(std::shared_ptr<const Reach> reach, const std::shared_ptr<Subscriber>& subscriber,
           const VersionPtr& latest);
  void resend(Subscriber& subscriber, const VersionPtr& latest) const;

  /// For an edit, which may still fail afterwards.
  Offers prepare(const Touches& touches, const Store& before, const Store& after, const Standing& standing);
  /// For an edit that has been published.
  void announce(Offers offers, const VersionPtr& before, const VersionPtr& after,
                StandingPtr standing) noexcept;

 private:
  struct Filtered {
    Selection selection;
    std::shared_ptr<Subscriber> subscriber;

    [[nodiscard]] bool wants(const Touch& touch, const Store& store) const;
  };

  void forget_ended();

  std::vector<Filtered> filtered_;
  Subgraphs subgraphs_;
  StandingPtr standing_ = std::make_shared<const Standing>();
};

}  // namespace ifmap_v1::db
