#pragma once

#include "fence.hpp"
#include "tables.hpp"

namespace l2gw {

/// A device with the hardware_vtep schema. Each batch is one transaction, which first checks the token.
class Vtep final : public ifmap::reconcile::Device {
 public:
  Vtep(const LinkOptions& link, std::string router);

  ifmap::reconcile::Outcome raise_fence(ifmap::reconcile::Token token) override;
  ifmap::reconcile::Outcome read(ifmap::reconcile::Objects& found) override;
  ifmap::reconcile::Outcome apply(std::span<const ifmap::reconcile::Operation> batch,
                                  ifmap::reconcile::Token token) override;
  bool may_have_changed() override { return database_.has_news(); }

  [[nodiscard]] Link& link() { return database_.link(); }

  // Only for the reconciler's thread.
  /// Why traffic may be lost even if every object is as desired.
  [[nodiscard]] const std::set<std::string>& faults() const { return faults_; }
  /// What its schema is too old for. Empty if nothing.
  [[nodiscard]] const std::string& limitation() const { return limitation_; }

 private:
  ifmap::reconcile::Outcome write(Tables& tables, std::span<const ifmap::reconcile::Operation> batch,
                                  ifmap::reconcile::Token token);

  Ovsdb database_;
  std::string router_;
  std::optional<Fence> fence_;
  std::unique_ptr<Tables> tables_;
  std::set<std::string> faults_;
  std::string limitation_;
};

}  // namespace l2gw
