// The JSON form of XML values, as text and as a document.

#include <algorithm>
#include <vector>

#include <boost/container/small_vector.hpp>
#include <boost/json/value_stack.hpp>

#include "base/escape.hpp"
#include "ifmap/contrail/secrets.hpp"
#include "ifmap/formats/json.hpp"
#include "ifmap/formats/json_document.hpp"
#include "ifmap/protocol/xml.hpp"

namespace ifmap_v1::formats {
namespace {

/// It writes a comma after every value, and takes it back at the end of an array or an object.
class TextBuilder {
 public:
  explicit TextBuilder(std::string& out) : out_{&out} {}

  void null() { *out_ += "null,"; }
  void string(std::string_view text) { string_before(',', text); }
  void key(std::string_view text) { string_before(':', text); }
  void open(char bracket) { *out_ += bracket; }
  void close(char bracket) {
    close_with(*out_, bracket);
    *out_ += ',';
  }
  void finish() { out_->pop_back(); }

 private:
  void string_before(char separator, std::string_view text) {
    append_json_string(*out_, text);
    *out_ += separator;
  }

  std::string* out_;
};

class DocumentBuilder {
 public:
  DocumentBuilder() { stack_.reset(); }

  void null() {
    stack_.push_null();
    ++sizes_.back();
  }
  void string(std::string_view text) {
    stack_.push_string(text);
    ++sizes_.back();
  }
  void key(std::string_view text) { stack_.push_key(text); }
  void open(char /*bracket*/) { sizes_.push_back(0); }
  void close(char bracket) {
    bracket == ']' ? stack_.push_array(sizes_.back()) : stack_.push_object(sizes_.back());
    sizes_.pop_back();
    ++sizes_.back();
  }
  boost::json::value finish() { return stack_.release(); }

 private:
  boost::json::value_stack stack_;
  std::vector<std::size_t> sizes_{0};  ///< Of the document, and of each array or object that is open.
};

/// A member of the object that stands for an element: one of its attributes or children.
struct Member {
  std::string_view name;
  pugi::xml_node child;  ///< Empty for an attribute.
  const char* attribute = nullptr;
  std::size_t position = 0;
  std::size_t group = 0;  ///< The position of the first member with this name.
};
using Members = boost::container::small_vector<Member, 12>;

/// Brings repeats together, and otherwise keeps the document's order.
void group_repeats(Members& members) {
  const auto key = [](const Member& member) {
    return std::tuple{member.name.size(), member.name, member.child.empty()};
  };
  std::ranges::sort(members, {},
                    [&](const Member& member) { return std::pair{key(member), member.position}; });
  for (std::size_t at = 0; at < members.size(); ++at) {
    const bool repeats = at > 0 && key(members[at]) == key(members[at - 1]);
    members[at].group = repeats ? members[at - 1].group : members[at].position;
  }
  std::ranges::sort(members, {},
                    [](const Member& member) { return std::pair{member.group, member.position}; });
}

void build_text(auto& json, std::string_view text) { text.empty() ? json.null() : json.string(text); }

// NOLINTNEXTLINE(misc-no-recursion): the reader limits the depth
void build_element(auto& json, pugi::xml_node element) {
  Members members;
  for (pugi::xml_attribute each = element.first_attribute(); !each.empty(); each = each.next_attribute()) {
    const protocol::QualifiedName name = protocol::split_name(each.name());
    if (!protocol::is_declaration(name)) members.push_back({name.local, {}, each.value(), members.size()});
  }
  std::string text;
  for (pugi::xml_node child = element.first_child(); !child.empty(); child = child.next_sibling()) {
    if (child.type() == pugi::node_element) {
      members.push_back({child.name(), child, nullptr, members.size()});
    } else {
      text += child.value();
    }
  }
  if (members.empty()) return build_text(json, text);

  group_repeats(members);
  json.open('{');
  for (std::size_t at = 0; at < members.size(); ++at) {
    const Member& member = members[at];
    const bool is_first = member.group == member.position;
    const bool is_last = at + 1 == members.size() || members[at + 1].group != member.group;
    if (is_first)
      member.child.empty() ? json.key(std::string{"@"}.append(member.name)) : json.key(member.name);
    if (is_first && !is_last) json.open('[');
    member.child.empty() ? json.string(member.attribute) : build_element(json, member.child);
    if (is_last && !is_first) json.close(']');
  }
  if (!text.empty()) {
    json.key("#text");
    json.string(text);
  }
  json.close('}');
}

void build_value(auto& json, const db::Value& value) {
  if (value.attributes.empty() && value.content.find('<') == std::string::npos)
    return build_text(json, value.text());
  std::string xml = "<v";
  xml.reserve(value.attributes.size() + value.content.size() + 8);
  xml.append(value.attributes).append(">").append(value.content).append("</v>");
  pugi::xml_document document;
  document.load_buffer_inplace(xml.data(), xml.size(), pugi::parse_escapes | pugi::parse_ws_pcdata,
                               pugi::encoding_utf8);
  build_element(json, document.first_child());
}

template <class Builder>
auto build_values(Builder json, std::span<const db::Metadata> values) {
  const bool is_array = values.size() != 1;
  if (is_array) json.open('[');
  for (const db::Metadata& each : values) build_value(json, each.value);
  if (is_array) json.close(']');
  return json.finish();
}

}  // namespace

void append_values_json(std::string& out, std::span<const db::Metadata> values, Secrets secrets) {
  if (secrets == Secrets::shown || std::ranges::none_of(values, contrail::may_hold_a_secret))
    return build_values(TextBuilder{out}, values);
  boost::json::value document = values_json(values);
  contrail::mask_secrets(document, values.front().name);
  out += serialise(document);
}

boost::json::value values_json(std::span<const db::Metadata> values) {
  return build_values(DocumentBuilder{}, values);
}

}  // namespace ifmap_v1::formats
