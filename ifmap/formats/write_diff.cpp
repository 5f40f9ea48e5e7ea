#include <algorithm>
#include <ostream>

#include "db/internal/id_perms.hpp"
#include "ifmap/formats/changed_fields.hpp"
#include "ifmap/formats/excerpt.hpp"
#include "ifmap/formats/json.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/output.hpp"

namespace ifmap_v1 {
namespace {

auto diff_key(db::Node node) { return formats::order_of(node); }
auto diff_key(db::Link link) {
  const auto [one, other] = link.ends();
  return std::tuple{link.type(), formats::order_of(one), formats::order_of(other)};
}

std::vector<db::Metadata> metadata_of(db::Node node) { return node.properties(); }
std::vector<db::Metadata> metadata_of(db::Link link) { return link.data(); }

/// Takes what has `key` off the front. Links that differ only in their namespace are taken as one.
template <class Handle>
std::optional<std::vector<db::Metadata>> take_all(std::span<const Handle>& sorted, const auto& key) {
  std::optional<std::vector<db::Metadata>> all;
  for (; !sorted.empty() && diff_key(sorted.front()) == key; sorted = sorted.subspan(1)) {
    if (!all) all.emplace();
    std::ranges::move(metadata_of(sorted.front()), std::back_inserter(*all));
  }
  if (all) std::ranges::sort(*all);
  return all;
}

class DiffWriter {
 public:
  DiffWriter(std::ostream& out, DiffFormat format, formats::Form form, Secrets secrets)
      : out_{&out}, format_{format}, form_{form}, secrets_{secrets} {}

  /// Walks both in step, so nothing but one change is ever held.
  template <class OneChange, class Handle>
  void compare(std::span<const Handle> a, std::span<const Handle> b) {
    while (!a.empty() || !b.empty()) {
      const Handle next =
          b.empty() || (!a.empty() && diff_key(a.front()) < diff_key(b.front())) ? a.front() : b.front();
      auto before = take_all(a, diff_key(next));
      auto after = take_all(b, diff_key(next));
      if (before == after) continue;
      OneChange change{db::ChangeKind::changed, next.id()};
      if (before) change.before = std::move(*before);
      if (after) change.after = std::move(*after);
      if (!before) change.kind = db::ChangeKind::added;
      if (!after) change.kind = db::ChangeKind::deleted;
      change.replaced = db::has_new_uuid(change.before, change.after);
      report(change.kind, change);
    }
  }

  db::Difference finish() {
    if (format_ == DiffFormat::json) {
      *out_ << (total_.empty() ? R"({"changes":[],)" : "\n],") << R"("added":)" << total_.added
            << R"(,"changed":)" << total_.changed << R"(,"deleted":)" << total_.deleted << "}\n";
    }
    return total_;
  }

 private:
  void report(db::ChangeKind kind, const db::Change& change) {
    const bool is_edit = kind == db::ChangeKind::changed;
    const std::vector<formats::Field> fields =
        is_edit ? formats::changed_fields(change, form_, secrets_) : std::vector<formats::Field>{};
    if (is_edit && fields.empty()) return;
    if (format_ == DiffFormat::text) {
      *out_ << formats::to_text(change, secrets_, form_) << '\n';
    } else {
      *out_ << (total_.empty() ? "{\"changes\":[\n" : ",\n") << with_fields(change, fields);
    }
    total_ += {.added = kind == db::ChangeKind::added ? 1U : 0U,
               .changed = is_edit ? 1U : 0U,
               .deleted = kind == db::ChangeKind::deleted ? 1U : 0U};
  }

  [[nodiscard]] std::string with_fields(const db::Change& change,
                                        const std::vector<formats::Field>& fields) const {
    std::string event = formats::to_json(change, secrets_);
    if (fields.empty()) return event;
    boost::json::array list;
    for (const formats::Field& field : fields) {
      boost::json::object entry{{"path", field.path}};
      if (field.before) entry["before"] = *field.before;
      if (field.after) entry["after"] = *field.after;
      list.push_back(std::move(entry));
    }
    formats::add_member(event, "fields", formats::serialise(list));
    return event;
  }

  std::ostream* out_;
  DiffFormat format_;
  formats::Form form_;
  Secrets secrets_;
  db::Difference total_;
};

}  // namespace

db::Difference write_diff(std::ostream& out, const Snapshot& a, const Snapshot& b, DiffFormat format,
                          const Selector& selector, Secrets secrets) {
  const db::View view_of_a = a.graph.read();
  const db::View view_of_b = b.graph.read();
  const formats::Excerpt before{view_of_a, selector};
  const formats::Excerpt after{view_of_b, selector};
  if (before.lacks_the_centre_of(selector) && after.lacks_the_centre_of(selector))
    formats::refuse_unknown_centre(view_of_a, selector);

  // A mistyped filter must not look like agreement.
  if (!selector.is_everything() &&
      before.nodes.size() + before.links.size() + after.nodes.size() + after.links.size() == 0)
    throw std::invalid_argument{"nothing on either side passes the filters"};

  DiffWriter writer{out, format, a.from_json || b.from_json ? formats::Form::json : formats::Form::xml,
                    secrets};
  writer.compare<db::NodeChange, db::Node>(before.nodes, after.nodes);
  writer.compare<db::LinkChange, db::Link>(before.links, after.links);
  return writer.finish();
}

}  // namespace ifmap_v1
