#pragma once

#include "ifmap/l2gw/fence.hpp"
#include "ifmap/l2gw/tables.hpp"

namespace ifmap_v1::l2gw {

/// A device with the hardware_vtep schema. Each batch is one transaction, which first checks the token.
class Vtep final : public reconcile::Device {
 public:
  Vtep(const LinkOptions& link, std::string router);

  reconcile::Outcome raise_fence(reconcile::Token token) override;
  reconcile::Outcome read(reconcile::Objects& found) override;
  reconcile::Outcome apply(std::span<const reconcile::Operation> batch, reconcile::Token token) override;
  bool may_have_changed() override { return database_.has_news(); }

  [[nodiscard]] Link& link() { return database_.link(); }

  // Only for the reconciler's thread.
  /// Why traffic may be lost even if every object is as desired.
  [[nodiscard]] const std::set<std::string>& faults() const { return faults_; }
  /// What its schema is too old for. Empty if nothing.
  [[nodiscard]] const std::string& limitation() const { return limitation_; }

 private:
  reconcile::Outcome write(Tables& tables, std::span<const reconcile::Operation> batch,
                           reconcile::Token token);

  Ovsdb database_;
  std::string router_;
  std::optional<Fence> fence_;
  std::unique_ptr<Tables> tables_;
  std::set<std::string> faults_;
  std::string limitation_;
};

}  // namespace ifmap_v1::l2gw
