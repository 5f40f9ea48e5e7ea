#include "ifmap/formats/changed_fields.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "ifmap/contrail/secrets.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/protocol/metadata.hpp"

namespace ifmap_v1::formats {
namespace {

namespace json = boost::json;
using Values = std::span<const json::value>;
using Bag = std::vector<db::Metadata>;

class Comparison {
 public:
  Comparison(Form form, Secrets secrets) : form_{form}, secrets_{secrets} {}

  std::vector<Field> take() { return std::move(fields_); }

  void compare_item(const std::string& path, const Bag& before, const Bag& after) {
    if (before == after) return;
    const std::size_t found_so_far = fields_.size();
    if (before.size() == 1 && after.size() == 1) {
      compare(path, formats::values_json(before), formats::values_json(after));
    } else {
      compare_bags(path, before, after);
    }
    // A link's path begins with "data", and it may be the link's type that names a secret.
    const std::string& name = (before.empty() ? after : before).front().name;
    for (Field& field : std::span{fields_}.subspan(found_so_far))
      mask(field, name + field.path.substr(path.size()));
    // What JSON cannot show is shown as XML.
    if (form_ == Form::xml && fields_.size() == found_so_far)
      fields_.push_back({path, json::value(as_xml(before)), json::value(as_xml(after))});
  }

 private:
  void mask(Field& field, const std::string& path) const {
    if (secrets_ == Secrets::shown) return;
    if (field.before) contrail::mask_secrets(*field.before, path);
    if (field.after) contrail::mask_secrets(*field.after, path);
  }

  [[nodiscard]] std::string as_xml(const Bag& bag) const {
    if (secrets_ == Secrets::masked && std::ranges::any_of(bag, contrail::may_hold_a_secret)) return "***";
    std::string xml;
    for (const db::Metadata& each : bag) protocol::append_metadata(xml, each);
    return xml;
  }

  /// A bag has no order, so its values only come and go.
  void compare_bags(const std::string& path, const Bag& before, const Bag& after) {
    const auto without = [](const Bag& these, const Bag& those) {
      Bag rest;
      std::ranges::set_difference(these, those, std::back_inserter(rest));
      std::vector<json::value> values;
      for (const db::Metadata& each : rest) values.push_back(formats::values_json({&each, 1}));
      return values;
    };
    std::vector<json::value> come = without(after, before);
    for (const json::value& gone : without(before, after)) {
      const auto same = std::ranges::find(come, gone);
      if (same == come.end()) {
        fields_.push_back({path, gone, std::nullopt});
      } else {
        come.erase(same);
      }
    }
    for (const json::value& value : come) fields_.push_back({path, std::nullopt, value});
  }

  // NOLINTBEGIN(misc-no-recursion): the readers limit the depth
  void compare(const std::string& path, const json::value& before, const json::value& after) {
    if (before.is_array() || after.is_array())
      return compare_repeats(path, formats::one_or_many(before), formats::one_or_many(after));
    if (before.is_object() && after.is_object())
      return compare_members(path, before.get_object(), after.get_object());
    if (before != after) fields_.push_back({path, before, after});
  }

  void compare_members(const std::string& path, const json::object& before, const json::object& after) {
    const auto below = [&](std::string_view name) { return fmt::format("{}/{}", path, name); };
    for (const auto& [name, value] : before) {
      const json::value* now = after.if_contains(name);
      if (now != nullptr) {
        compare(below(name), value, *now);
      } else {
        fields_.push_back({below(name), value, std::nullopt});
      }
    }
    for (const auto& [name, value] : after) {
      if (!before.contains(name)) fields_.push_back({below(name), std::nullopt, value});
    }
  }

  /// Equal ends are set aside first, so that a rule put into the middle of a list is one difference.
  void compare_repeats(const std::string& path, Values before, Values after) {
    std::size_t start = 0;
    while (start < std::min(before.size(), after.size()) && before[start] == after[start]) ++start;
    while (start < std::min(before.size(), after.size()) && before.back() == after.back()) {
      before = before.first(before.size() - 1);
      after = after.first(after.size() - 1);
    }
    for (std::size_t index = start; index < std::max(before.size(), after.size()); ++index) {
      const std::string place = fmt::format("{}[{}]", path, index);
      if (index >= after.size()) {
        fields_.push_back({place, before[index], std::nullopt});
      } else if (index >= before.size()) {
        fields_.push_back({place, std::nullopt, after[index]});
      } else {
        compare(place, before[index], after[index]);
      }
    }
  }
  // NOLINTEND(misc-no-recursion)

  Form form_;
  Secrets secrets_;
  std::vector<Field> fields_;
};

}  // namespace

std::vector<Field> changed_fields(const db::Change& change, Form form, Secrets secrets) {
  Comparison comparison{form, secrets};
  if (const auto* link = std::get_if<db::LinkChange>(&change)) {
    comparison.compare_item("data", link->before, link->after);
    return comparison.take();
  }
  const auto& node = std::get<db::NodeChange>(change);
  std::map<std::string, std::pair<Bag, Bag>> by_name;
  for (const db::Metadata& property : node.before) by_name[property.name].first.push_back(property);
  for (const db::Metadata& property : node.after) by_name[property.name].second.push_back(property);
  for (const auto& [name, values] : by_name) comparison.compare_item(name, values.first, values.second);
  return comparison.take();
}

}  // namespace ifmap_v1::formats
