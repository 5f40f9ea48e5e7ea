#include "ifmap/db/stage.hpp"

#include "db/src/stage_impl.hpp"

namespace ifmap_v1::db {

Stage::Stage(Graph& graph) : graph_{graph.state_.get()}, revision_{graph_->revision} {}
Stage::Stage(Stage&&) noexcept = default;
Stage& Stage::operator=(Stage&&) noexcept = default;
Stage::~Stage() = default;

/// Marking a million items as missing takes tens of milliseconds, which must not delay a failover's first
/// request.
Stage::Impl& Stage::impl() const {
  if (!impl_) impl_ = std::make_unique<Impl>(*graph_, revision_);
  return *impl_;
}

void Stage::update(const Item& item) {
  impl().write([&](Overlay& overlay) { overlay.update(item); });
}

void Stage::remove(const Item& item) {
  impl().write([&](Overlay& overlay) { overlay.remove(item); });
}

Difference Stage::commit() { return Access::commit(*this, {.is_confirmed = true}); }

Difference Access::commit(Stage& stage, Standing standing) {
  return stage.impl().commit(std::make_shared<const Standing>(std::move(standing)));
}

}  // namespace ifmap_v1::db
