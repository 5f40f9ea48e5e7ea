#pragma once

#include "ifmap/reconcile/device.hpp"
#include "ovsdb.hpp"

namespace l2gw {

/// A device with the hardware_vtep schema. Each batch is one transaction, which first checks the token.
class Vtep final : public ifmap::reconcile::Device {
 public:
  Vtep(const std::string& address, std::chrono::milliseconds timeout, std::string router);

  ifmap::reconcile::Outcome raise_fence(ifmap::reconcile::Token token) override;
  ifmap::reconcile::Outcome read(ifmap::reconcile::Objects& found) override;
  ifmap::reconcile::Outcome apply(std::span<const ifmap::reconcile::Operation> batch,
                                  ifmap::reconcile::Token token) override;
  bool may_have_changed() override { return database_.has_news(); }

 private:
  /// The whole of Global.other_config.
  boost::json::value read_settings();

  Ovsdb database_;
  std::string router_;
};

}  // namespace l2gw
