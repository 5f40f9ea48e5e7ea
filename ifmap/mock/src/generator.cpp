#include "ifmap/mock/generator.hpp"

#include <random>

#include "ifmap/db/uuid.hpp"
#include "ifmap/names.hpp"

namespace ifmap_v1::mock {
namespace {

using db::NodeId;

std::string element(const std::string& name, const std::string& content) {
  return "<" + name + ">" + content + "</" + name + ">";
}

class Generator {
 public:
  Generator(std::size_t count, std::uint64_t seed) : count_{count}, random_{seed} {}

  std::vector<db::Item> run() && {
    items_.reserve(count_);
    add_id_perms(config_root());
    system_ = add_child(config_root(), "global-system-config", "default-global-system-config");
    add_property(system_, "autonomous-system", "64512");
    const NodeId domain = add_child(config_root(), "domain", "default-domain");
    for (std::size_t project = 1; items_.size() < count_; ++project) {
      add_router();
      add_project(domain, project);
    }
    return std::move(items_);
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  void add(db::Item item) {
    if (items_.size() < count_) items_.push_back(std::move(item));
  }

  void add_property(const NodeId& node, const std::string& name, std::string content) {
    add({node,
         std::nullopt,
         {.name = name, .xml_namespace = contrail_namespace, .value = {.content = std::move(content)}}});
  }

  void add_link(const NodeId& from, const NodeId& to, std::string name = {}, std::string content = {}) {
    if (name.empty()) name = from.type + "-" + to.type;
    add({from,
         to,
         {.name = std::move(name),
          .xml_namespace = contrail_namespace,
          .value = {.content = std::move(content)}}});
  }

  void add_id_perms(const NodeId& node) {
    static const std::string permissions =
        element("permissions", element("owner", "cloud-admin") + element("owner-access", "7") +
                                   element("group", "cloud-admin-group") + element("group-access", "7") +
                                   element("other-access", "7"));
    std::string uuid;
    if (node != config_root()) {
      const std::string high = element("uuid-mslong", std::to_string(random_()));
      uuid = element("uuid", high + element("uuid-lslong", std::to_string(random_())));
    }
    add_property(node, "id-perms", permissions + uuid + element("enable", "true"));
  }

  /// Links the node to one that exists before describing it, which keeps every prefix connected.
  NodeId add_object(const NodeId& neighbor, NodeId node, std::string link = {},
                    std::string link_content = {}) {
    add_link(neighbor, node, std::move(link), std::move(link_content));
    add_id_perms(node);
    return node;
  }

  NodeId add_child(const NodeId& parent, const std::string& type, const std::string& name) {
    NodeId child = add_object(parent, {type, parent == config_root() ? name : parent.name + ":" + name});
    add_property(child, "display-name", name);
    return child;
  }

  std::string uuid_name() { return db::Uuid{random_(), random_()}.to_string(); }

  static std::string address(const std::string& first, std::size_t number) {
    return first + "." + std::to_string((number >> 16U) % 256) + "." + std::to_string((number >> 8U) % 256) +
           "." + std::to_string(number % 256);
  }

  void add_router() {
    routers_.push_back(
        add_child(system_, "virtual-router", "compute-" + std::to_string(routers_.size() + 1)));
    add_property(routers_.back(), "virtual-router-ip-address", address("10", routers_.size()));
  }

  void add_project(const NodeId& domain, std::size_t number) {
    const NodeId project = add_child(domain, "project", "tenant-" + std::to_string(number));
    for (std::size_t left = 2 + below(4); left > 0; --left) add_network(project);
  }

  void add_network(const NodeId& project) {
    const std::string name = "net-" + std::to_string(++networks_);
    const NodeId network = add_child(project, "virtual-network", name);
    add_property(network, "virtual-network-network-id", std::to_string(networks_));
    const NodeId instance = add_child(network, "routing-instance", name);
    add_object(instance, {"route-target", "target:64512:" + std::to_string(8'000'000 + networks_)},
               "instance-target");
    for (std::size_t left = 1 + below(8); left > 0; --left) add_machine(project, network, instance);
  }

  void add_machine(const NodeId& project, const NodeId& network, const NodeId& instance) {
    // Two statements, because compilers evaluate a call's arguments in different orders.
    const NodeId machine{"virtual-machine", uuid_name()};
    add_object(routers_[below(routers_.size())], machine);
    const NodeId port = add_object(project, {"virtual-machine-interface", project.name + ":" + uuid_name()});
    add_link(port, machine);
    add_link(port, network);
    add_link(port, instance, {}, element("direction", "both"));
    const NodeId ip = add_object(port, {"instance-ip", uuid_name()}, "instance-ip-virtual-machine-interface");
    add_property(ip, "instance-ip-address", address("100", (std::size_t{64} << 16U) + ++machines_));
    add_link(ip, network);
  }

  std::size_t count_;
  std::mt19937_64 random_;
  std::vector<db::Item> items_;
  NodeId system_;
  std::vector<NodeId> routers_;
  std::size_t networks_ = 0;
  std::size_t machines_ = 0;
};

}  // namespace

std::vector<db::Item> generate(std::size_t count, std::uint64_t seed) { return Generator{count, seed}.run(); }

}  // namespace ifmap_v1::mock
