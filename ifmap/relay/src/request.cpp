#include "ifmap/relay/src/request.hpp"

#include <algorithm>
#include <limits>
#include <sstream>

#include <fmt/format.h>

#include "base/number.hpp"
#include "ifmap/protocol/identifier.hpp"
#include "ifmap/protocol/xml.hpp"

namespace ifmap_v1::relay {
namespace {

using protocol::local_name;
using protocol::Namespaces;

[[noreturn]] void refuse(const std::string& why) { throw Refusal{"Failure", why}; }

bool is_in(std::string_view uri, pugi::xml_node element, const Namespaces& namespaces) {
  return namespaces.uri(protocol::split_name(element.name()).prefix, element) == uri;
}

pugi::xml_node only_element(pugi::xml_node parent, std::string_view what) {
  std::vector<pugi::xml_node> elements;
  protocol::for_each_element(parent, [&](pugi::xml_node child) { elements.push_back(child); });
  if (elements.size() != 1) refuse(fmt::format("<{}> must hold one {}", local_name(parent), what));
  return elements.front();
}

std::optional<std::uint64_t> read_number(pugi::xml_node element, const char* name) {
  const pugi::xml_attribute attribute = element.attribute(name);
  if (attribute.empty()) return std::nullopt;
  const std::optional<std::uint64_t> number = number_in<std::uint64_t>(attribute.value());
  if (!number) refuse(fmt::format("{} must be a whole number, not '{}'", name, attribute.value()));
  return number;
}

/// Clients ask for no limit with the largest number that irond can parse.
std::optional<std::uint64_t> read_size_limit(pugi::xml_node element, const char* name) {
  const std::optional<std::uint64_t> size = read_number(element, name);
  return size && *size < std::numeric_limits<std::int32_t>::max() ? size : std::nullopt;
}

NameFilter read_filter(pugi::xml_node element, const char* name, const Namespaces& namespaces) {
  const pugi::xml_attribute attribute = element.attribute(name);
  if (attribute.empty()) return {};
  const auto refuse_filter = [&] {
    refuse(fmt::format("the relay supports only names in {}, as in 'a:b or c:d', and not '{}'", name,
                       attribute.value()));
  };
  std::vector<MetadataName> names;
  std::istringstream words{attribute.value()};
  for (std::string word; words >> word;) {
    if (!names.empty() && (word != "or" || !(words >> word))) refuse_filter();
    const auto [prefix, local] = protocol::split_name(word);
    if (!protocol::is_plain_name(local)) refuse_filter();
    names.push_back({std::string{local}, std::string{namespaces.uri(prefix, element)}});
  }
  return {std::move(names)};
}

Search read_search(pugi::xml_node element, const Namespaces& namespaces) {
  if (*element.attribute("terminal-identifier-type").value() != '\0')
    refuse("the relay does not support terminal-identifier-type");
  Search search{.depth = read_number(element, "max-depth").value_or(0),
                .follow = read_filter(element, "match-links", namespaces),
                .report = read_filter(element, "result-filter", namespaces),
                .max_size = read_size_limit(element, "max-size")};
  const pugi::xml_node identifier = only_element(element, "identifier");
  try {
    protocol::read_identifier(identifier, local_name(identifier), search.start);
  } catch (const protocol::Malformed& error) {
    throw Refusal{"InvalidIdentifier", error.what()};
  }
  return search;
}

void read_subscriptions(pugi::xml_node subscribe, Namespaces& namespaces, Request& request) {
  protocol::for_each_element(subscribe, [&](pugi::xml_node element) {
    const Namespaces::Scope scope{namespaces, element};
    const std::string name = element.attribute("name").value();
    const bool is_update = local_name(element) == "update";
    if (name.empty() || (!is_update && local_name(element) != "delete"))
      refuse("<subscribe> may hold only <update> and <delete>, each with a name");
    request.subscriptions.emplace_back(
        name, is_update ? std::optional{read_search(element, namespaces)} : std::nullopt);
  });
  if (request.subscriptions.empty()) refuse("<subscribe> is empty");
}

Operation operation_named(std::string_view name) {
  if (name == "newSession") return Operation::new_session;
  if (name == "renewSession") return Operation::renew_session;
  if (name == "endSession") return Operation::end_session;
  if (name == "subscribe") return Operation::subscribe;
  if (name == "poll") return Operation::poll;
  if (name == "search") return Operation::search;
  if (name == "publish" || name == "purgePublisher")
    throw Refusal{"AccessDenied", "a relay is read-only; write to the servers that it follows"};
  refuse(fmt::format("the relay does not support <{}>", name));
}

Request read_envelope(pugi::xml_node envelope) {
  Namespaces namespaces;
  const Namespaces::Scope envelope_scope{namespaces, envelope};
  const pugi::xml_node body =
      envelope.find_child([](pugi::xml_node child) { return local_name(child) == "Body"; });
  if (local_name(envelope) != "Envelope" || !is_in(protocol::soap_namespace, envelope, namespaces) ||
      body.empty())
    refuse("this is not a SOAP 1.2 envelope with a body");
  const Namespaces::Scope body_scope{namespaces, body};
  const pugi::xml_node element = only_element(body, "request");
  const Namespaces::Scope scope{namespaces, element};
  if (!is_in(protocol::ifmap_namespace, element, namespaces)) refuse("this is not a request of IF-MAP 2");

  Request request{.operation = operation_named(local_name(element)),
                  .session_id = element.attribute("session-id").value(),
                  .max_poll_size = read_size_limit(element, "max-poll-result-size")};
  if (request.operation == Operation::search) request.search = read_search(element, namespaces);
  if (request.operation == Operation::subscribe) read_subscriptions(element, namespaces, request);
  return request;
}

}  // namespace

bool NameFilter::passes(std::string_view name, std::string_view xml_namespace) const {
  return !names || std::ranges::any_of(*names, [&](const MetadataName& listed) {
    return listed.name == name && listed.xml_namespace == xml_namespace;
  });
}

Request read_request(std::string_view body) {
  pugi::xml_document document;
  try {
    return read_envelope(protocol::parse_xml(document, body));
  } catch (const protocol::Malformed& error) {
    refuse(error.what());
  }
}

}  // namespace ifmap_v1::relay
