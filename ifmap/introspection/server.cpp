#include "ifmap/introspection.hpp"
#include "ifmap/introspection/listeners.hpp"

namespace ifmap_v1::introspection {

class Server::Impl : public Listeners {
 public:
  using Listeners::Listeners;
};

Server::Server(Client& client, const Options& options) {
  if (options.listen.empty())
    throw std::invalid_argument{"introspection needs ADDRESS:PORT, such as 127.0.0.1:8083"};
  impl_ = std::make_unique<Impl>(client, options, nullptr);
}

Server::~Server() = default;
std::string Server::url() const { return impl_->url(); }
std::string Server::limitation() const { return impl_->limitation(); }

}  // namespace ifmap_v1::introspection
