#include <algorithm>
#include <limits>
#include <ostream>

#include "base/escape.hpp"
#include "ifmap/formats/json.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/formats/writers.hpp"

namespace ifmap_v1::formats {
namespace {

/// Hangs each node under a neighbour that is nearer to the start. The other links become cross-references.
class Tree {
 public:
  Tree(std::ostream& out, const Excerpt& excerpt)
      : out_{&out}, excerpt_{&excerpt}, places_(excerpt.nodes.size()) {
    for (const db::Link link : excerpt.links) {
      const auto [one, other] = link.ends();
      const std::size_t from = index_of(one);
      const std::size_t to = index_of(other);
      if (from == nowhere || to == nowhere) {
        loose_.push_back(link);
        continue;
      }
      places_[from].branches.push_back({link, to});
      if (to != from) places_[to].branches.push_back({link, from});
    }
  }

  void write(const std::vector<db::Node>& starts) {
    for (const db::Node start : starts) write_from(index_of(start));
    for (std::size_t index = 0; index < places_.size(); ++index) write_from(index);
    for (const db::Link link : loose_) {
      const auto [one, other] = link.ends();
      *out_ << label(order_of(one)) << " → " << label(order_of(other)) << note_on(link) << '\n';
    }
  }

 private:
  static constexpr std::size_t nowhere = std::numeric_limits<std::size_t>::max();

  struct Branch {
    db::Link link;
    std::size_t to;
    bool is_child = false;
  };
  struct Place {
    std::vector<Branch> branches;
    std::size_t rank = nowhere;  ///< In the order of discovery.
    std::optional<db::Link> stem;
  };

  [[nodiscard]] std::size_t index_of(db::Node node) const {
    const std::vector<db::Node>& nodes = excerpt_->nodes;
    const auto found = std::ranges::lower_bound(nodes, order_of(node), {}, node_order);
    return found != nodes.end() && *found == node ? static_cast<std::size_t>(found - nodes.begin()) : nowhere;
  }

  /// Breadth first, except that a node takes those that are named after it, as Contrail's children are, at
  /// once. A link that closes a loop is kept only at the end that was found later.
  void grow(std::size_t start) {
    places_[start].rank = found_++;
    std::vector<std::size_t> queue{start};
    for (std::size_t next = 0, next_parent = 0; next < queue.size(); ++next) {
      for (; next_parent < queue.size(); ++next_parent)
        adopt(queue[next_parent], std::string{excerpt_->nodes[queue[next_parent]].name()} + ":", queue);
      adopt(queue[next], {}, queue);
      Place& place = places_[queue[next]];
      std::erase_if(place.branches, [&](const Branch& branch) {
        return !branch.is_child && (branch.link == place.stem || places_[branch.to].rank > place.rank);
      });
      std::ranges::sort(place.branches, {},
                        [](const Branch& branch) { return std::pair{branch.to, branch.link.type()}; });
    }
  }

  void adopt(std::size_t parent, const std::string& name_prefix, std::vector<std::size_t>& queue) {
    for (Branch& branch : places_[parent].branches) {
      Place& far = places_[branch.to];
      if (far.rank != nowhere || !excerpt_->nodes[branch.to].name().starts_with(name_prefix)) continue;
      // In a share, a node hangs by the link that brought it in.
      if (excerpt_->share && excerpt_->share->entrance(excerpt_->nodes[branch.to]).link != branch.link)
        continue;
      branch.is_child = true;
      far.rank = found_++;
      far.stem = branch.link;
      queue.push_back(branch.to);
    }
  }

  /// With a stack of its own, since a chain of nodes may be of any length.
  void write_from(std::size_t start) {
    if (start == nowhere || places_[start].rank != nowhere) return;
    grow(start);
    struct Level {
      std::span<const Branch> rest;
      std::size_t indentation;
    };
    std::string margin;
    write_node(start, {}, margin);
    for (std::vector<Level> levels{{places_[start].branches, 0}}; !levels.empty();) {
      Level& level = levels.back();
      if (level.rest.empty()) {
        levels.pop_back();
        continue;
      }
      const Branch& branch = level.rest.front();
      level.rest = level.rest.subspan(1);
      margin.resize(level.indentation);
      *out_ << margin << (level.rest.empty() ? "└─" : "├─") << (branch.is_child ? " " : "→ ");
      if (!branch.is_child) {
        *out_ << label(order_of(excerpt_->nodes[branch.to])) << note_on(branch.link) << '\n';
        continue;
      }
      margin += level.rest.empty() ? "   " : "│  ";
      write_node(branch.to, note_on(branch.link), margin);
      levels.push_back({places_[branch.to].branches, margin.size()});
    }
  }

  void write_node(std::size_t index, const std::string& note, const std::string& margin) {
    const db::Node node = excerpt_->nodes[index];
    *out_ << label(order_of(node)) << note << '\n';
    const std::string indentation = margin + (places_[index].branches.empty() ? "  " : "│ ");
    for_each_name(node.properties(), [&](const std::string& name, std::span<const db::Metadata> values) {
      if (name != "id-perms") {
        *out_ << indentation << visible(name) << ": " << summary(values) << '\n';
        return;
      }
      // Every node has these, and all but two of their fields would only bury the rest.
      if (const std::optional<db::Uuid> uuid = node.uuid())
        *out_ << indentation << "uuid: " << uuid->to_string() << '\n';
      for (const db::Value& enable : values.front().value.get_all<db::Value>("enable")) {
        if (enable.content != "true") *out_ << indentation << "enable: " << visible(enable.text()) << '\n';
      }
    });
  }

  /// Most links are named after their ends and carry nothing, and need no note.
  static std::string note_on(db::Link link) {
    const std::string one{link.ends()[0].type()};
    const std::string other{link.ends()[1].type()};
    const bool is_plain = link.type() == one + "-" + other || link.type() == other + "-" + one;
    const std::string data = summary(link.data());
    if (is_plain) return data.empty() ? "" : "  (" + data + ")";
    return "  (" + visible(link.type()) + (data.empty() ? "" : ": " + data) + ")";
  }

  std::ostream* out_;
  const Excerpt* excerpt_;
  std::vector<Place> places_;
  std::vector<db::Link> loose_;  ///< Chosen by their type, without both of their ends.
  std::size_t found_ = 0;
};

}  // namespace

void write_tree(std::ostream& out, const Subject& subject) {
  const db::View view = subject.snapshot.graph.read();
  std::vector<db::Node> starts = subject.excerpt.centres;
  if (const auto root = view.find(subject.snapshot.root.type, subject.snapshot.root.name))
    starts.push_back(*root);
  Tree{out, subject.excerpt}.write(starts);
}

}  // namespace ifmap_v1::formats
