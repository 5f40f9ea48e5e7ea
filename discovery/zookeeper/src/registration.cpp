#include <mutex>
#include <optional>
#include <utility>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "discovery/internal/instance.hpp"
#include "discovery/zookeeper/src/nodes.hpp"

namespace ifmap_v1::zookeeper {
namespace {

using discovery::Health;
using discovery::Instance;

/// One ephemeral node, and what it should say.
class Entry {
 public:
  Entry(const Options& options, const Instance& instance)
      : instance_{discovery::checked(instance)},
        path_{Address{options.address}.path() + "/" + instance.service + "/" + instance.id},
        is_protected_{has_digest(options)} {}

  void set(Health health) {
    const std::lock_guard lock{health_mutex_};
    health_ = std::move(health);
  }

  void make_right(zhandle_t* handle) {
    const std::string wanted = text();
    std::string found(wanted.size() + 1, '\0');
    int length = static_cast<int>(found.size());
    Stat stat{};
    int code = zoo_get(handle, path_.c_str(), 1, found.data(), &length, &stat);
    if (code == ZNONODE) {
      create_node(handle, path_, wanted, ZOO_EPHEMERAL, is_protected_);
      code = zoo_exists(handle, path_.c_str(), 1, &stat);
    } else if (code == ZOK && stat.ephemeralOwner != zoo_client_id(handle)->client_id) {
      // Our own former session, most likely. If it is a live rival, taking its node would start a fight.
      throw Trouble{path_ + " belongs to another session; waiting for that to end"};
    } else if (code == ZOK && found.compare(0, static_cast<std::size_t>(length), wanted) != 0) {
      code = zoo_set(handle, path_.c_str(), wanted.data(), static_cast<int>(wanted.size()), stat.version);
    }
    require(code, path_);
    report({});
  }

  void report(const std::string& problem) {
    const std::lock_guard lock{report_mutex_};
    if (std::exchange(reported_, problem) != problem && instance_.on_report) instance_.on_report(problem);
  }

  void stop_reporting() {
    const std::lock_guard lock{report_mutex_};
    instance_.on_report = {};
  }

 private:
  std::string text() {
    const std::lock_guard lock{health_mutex_};
    boost::json::object entry{
        {"name", instance_.service},
        {"id", instance_.id},
        {"address", instance_.address},
        {"port", nullptr},
        {"sslPort", instance_.port},
        {"payload", nullptr},
        {"registrationTimeUTC", made_.time_since_epoch() / std::chrono::milliseconds{1}},
        {"serviceType", "DYNAMIC"},
        {"uriSpec", nullptr}};
    if (!health_.is_up) entry.insert({{"enabled", false}, {"reason", health_.reason}});
    return boost::json::serialize(entry);
  }

  Instance instance_;
  std::string path_;
  bool is_protected_;
  std::chrono::system_clock::time_point made_ = std::chrono::system_clock::now();

  std::mutex health_mutex_;
  Health health_;
  std::mutex report_mutex_;
  std::optional<std::string> reported_;
};

class ZooKeeperRegistration final : public discovery::Registration {
 public:
  ZooKeeperRegistration(const Options& options, const Instance& instance)
      : entry_{std::make_shared<Entry>(options, instance)},
        keeper_{options,
                {std::bind_front(&Entry::make_right, entry_), std::bind_front(&Entry::report, entry_)}} {}
  ZooKeeperRegistration(const ZooKeeperRegistration&) = delete;
  ZooKeeperRegistration& operator=(const ZooKeeperRegistration&) = delete;
  ~ZooKeeperRegistration() override { entry_->stop_reporting(); }

  void set_up() override { change({true, {}}); }
  void set_down(std::string reason) override { change({false, std::move(reason)}); }

 private:
  void change(Health health) {
    entry_->set(std::move(health));
    keeper_.wake();
  }

  std::shared_ptr<Entry> entry_;
  Keeper keeper_;
};

}  // namespace

std::unique_ptr<discovery::Registration> registration(const Options& options, const Instance& instance) {
  return std::make_unique<ZooKeeperRegistration>(options, instance);
}

}  // namespace ifmap_v1::zookeeper
