#include "ifmap/publisher.hpp"

#include "ifmap/publisher/core.hpp"

namespace ifmap_v1 {

class Publisher::Impl : public publisher::Core {
  using Core::Core;
};

Publisher::Publisher(const PublisherOptions& options) : impl_{std::make_unique<Impl>(options)} {}

/// The last lines of the log may still call us, so they must be out before any member goes.
Publisher::~Publisher() { impl_->stop(); }

Result<> Publisher::replace(const db::Graph& graph, std::uint64_t generation) {
  return impl_->replace(graph, generation);
}

Result<> Publisher::apply(const Batch& batch, std::uint64_t generation) {
  return impl_->apply(batch, generation);
}

PublisherStatus Publisher::status() const { return impl_->status(); }

bool Publisher::wait_until_published(std::chrono::milliseconds timeout) const {
  return impl_->wait_until_published(timeout);
}

}  // namespace ifmap_v1
