#include <boost/json/parse.hpp>

#include "discovery/internal/guarded_listener.hpp"
#include "discovery/internal/instance.hpp"
#include "discovery/internal/registry_replies.hpp"
#include "discovery/zookeeper/src/nodes.hpp"

namespace ifmap_v1::zookeeper {
namespace {

constexpr int with_watch = 1;

std::vector<std::string> watch_children(zhandle_t* handle, const std::string& path) {
  // The service's node vanishes when it is empty. If it appears between the two calls, go round again.
  for (;;) {
    if (auto names = children_of(handle, path, Watch::yes)) return std::move(*names);
    const int existence = zoo_exists(handle, path.c_str(), with_watch, nullptr);
    if (existence == ZNONODE) return {};
    require(existence, path);
  }
}

void read_service(zhandle_t* handle, const std::string& path, const discovery::GuardedListener& listener) {
  discovery::Listing listing;
  std::string unusable;
  std::string data(std::size_t{64} * 1024, '\0');
  for (const std::string& name : watch_children(handle, path)) {
    const std::string child = std::string{path}.append("/").append(name);
    int length = static_cast<int>(data.size());
    Stat stat{};
    const int code = zoo_get(handle, child.c_str(), with_watch, data.data(), &length, &stat);
    if (code == ZNONODE) continue;
    if (code != ZNOAUTH) require(code, child);

    boost::json::error_code ignored;
    const std::size_t size = code == ZOK && length > 0 ? static_cast<std::size_t>(length) : 0;
    const boost::json::value entry = boost::json::parse({data.data(), size}, ignored);
    if (discovery::is_out_of_service(entry)) continue;
    if (auto url = discovery::curator_url(entry)) {
      listing.servers.push_back({std::move(*url), static_cast<std::uint64_t>(stat.czxid)});
    } else {
      unusable = child;
    }
  }
  if (listing.servers.empty()) return listener.problem("ZooKeeper lists no usable server under " + path);
  listener.listing(std::move(listing));
  if (!unusable.empty())
    listener.problem("ignoring " + unusable + " in ZooKeeper: it gives no address and port");
}

class ZooKeeperSource final : public discovery::Source {
 public:
  ZooKeeperSource(const Options& options, const std::string& path)
      : keeper_{options,
                {[listener = listener_, path](zhandle_t* handle) {
                   if (listener->is_set()) read_service(handle, path, *listener);
                 },
                 [listener = listener_](const std::string& problem) { listener->problem(problem); }}} {}

  void start(Listener listener) override {
    listener_->set(std::move(listener));
    keeper_.wake();
  }

  void refresh() override { keeper_.wake(); }
  void stop() override { listener_->set({}); }

 private:
  std::shared_ptr<discovery::GuardedListener> listener_ = std::make_shared<discovery::GuardedListener>();
  Keeper keeper_;
};

}  // namespace

std::shared_ptr<discovery::Source> source(const Options& options, const std::string& service) {
  const std::string path =
      Address{options.address}.path() + "/" + discovery::checked_name(service, "service's name");
  return std::make_shared<ZooKeeperSource>(options, path);
}

}  // namespace ifmap_v1::zookeeper
