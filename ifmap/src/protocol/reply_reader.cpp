#include "ifmap/src/protocol/reply_reader.hpp"

#include "ifmap/src/protocol/metadata.hpp"
#include "ifmap/src/text/escape.hpp"

namespace ifmap::protocol {
namespace {

std::optional<EntryKind> kind_of_result(std::string_view element) {
  if (element == "searchResult") return EntryKind::found;
  if (element == "updateResult") return EntryKind::updated;
  if (element == "deleteResult") return EntryKind::deleted;
  if (element == "notifyResult") return EntryKind::notified;
  return std::nullopt;
}

Malformed unexpected(pugi::xml_node element, std::string_view wanted) {
  return {"it is not IF-MAP: found <" + std::string{element.name()} + "> in place of " + std::string{wanted},
          element};
}

/// The one element in `parent`, apart from a SOAP header.
pugi::xml_node only_element(pugi::xml_node parent) {
  pugi::xml_node only;
  for_each_element(parent, [&](pugi::xml_node child) {
    if (local_name(child) == "Header") return;
    if (!only.empty()) throw unexpected(child, "the end of <" + std::string{parent.name()} + ">");
    only = child;
  });
  if (only.empty())
    throw Malformed{"it is not IF-MAP: <" + std::string{parent.name()} + "> is empty", parent};
  return only;
}

}  // namespace

class ReplyReader::Impl {
 public:
  Impl(Origin origin, OnEntry on_entry, Windows::Sizes sizes)
      : origin_{origin},
        on_entry_{std::move(on_entry)},
        windows_{[this](std::string_view window) { read_envelope(parse_xml(document_, window)); }, sizes} {}

  bool feed(std::string_view bytes) {
    return attempt([&] { windows_.feed(bytes); });
  }

  Result<Reply> finish() {
    attempt([&] { windows_.finish(); });
    if (error_) return *error_;
    return reply_;
  }

 private:
  template <class Step>
  bool attempt(Step step) {
    try {
      if (!error_) step();
    } catch (const Malformed& malformed) {
      const std::string cause = printable(malformed.what());
      error_ = origin_ == Origin::server
                   ? Error{Cause::bad_reply, "bad reply: " + cause}
                   : Error{Cause::bad_input,
                           "line " + std::to_string(windows_.line_at(malformed.offset())) + ": " + cause};
    }
    return !error_;
  }

  /// Steps into `element` if it is the given wrapper. Only a file may lack one, or its declaration.
  void unwrap(pugi::xml_node& element, std::string_view name, std::string_view uri,
              std::optional<Namespaces::Scope>& scope) {
    const QualifiedName found = split_name(element.name());
    if (found.local == name) scope.emplace(namespaces_, element);
    if (origin_ == Origin::server && (!scope || namespaces_.uri(found.prefix, element) != uri)) {
      throw unexpected(element, std::string{name} + " of " + std::string{uri});
    }
    if (scope) element = only_element(element);
  }

  void read_envelope(pugi::xml_node element) {
    std::optional<Namespaces::Scope> envelope;
    std::optional<Namespaces::Scope> body;
    std::optional<Namespaces::Scope> response;
    unwrap(element, "Envelope", soap_namespace, envelope);
    unwrap(element, "Body", soap_namespace, body);
    unwrap(element, "response", ifmap_namespace, response);

    reply_.element = local_name(element);
    if (reply_.element == "pollResult") {
      const Namespaces::Scope scope{namespaces_, element};
      for_each_element(element, [this](pugi::xml_node result) { read_result(result); });
    } else if (origin_ == Origin::file || reply_.element == "searchResult" ||
               reply_.element == "errorResult") {
      read_result(element);
    } else {
      reply_.session_id = element.attribute("session-id").value();
      reply_.publisher_id = element.attribute("ifmap-publisher-id").value();
    }
  }

  void read_result(pugi::xml_node result) {
    if (local_name(result) == "errorResult") return read_error(result);
    const std::optional<EntryKind> kind = kind_of_result(local_name(result));
    if (!kind) throw unexpected(result, "a poll result");
    if (kind == EntryKind::found) reply_.has_snapshot = true;
    entry_.kind = *kind;
    entry_.subscription = result.attribute("name").value();
    const Namespaces::Scope scope{namespaces_, result};
    for_each_element(result, [this](pugi::xml_node item) {
      if (local_name(item) != "resultItem") throw unexpected(item, "<resultItem>");
      read_item(item, namespaces_, entry_, [this] { on_entry_(entry_); });
    });
  }

  void read_error(pugi::xml_node result) {
    const std::string code = printable(result.attribute("errorCode").value());
    std::string text;
    for_each_element(result, [&](pugi::xml_node child) { text = child.text().get(); });
    if (origin_ == Origin::file)
      throw Malformed{"it holds an error in place of results: " + code + ": " + text, result};
    error_ = Error{Cause::refused, code + ": " + text, code};
  }

  Origin origin_;
  OnEntry on_entry_;
  Windows windows_;
  pugi::xml_document document_;
  Namespaces namespaces_;
  Entry entry_;
  Reply reply_;
  std::optional<Error> error_;
};

ReplyReader::ReplyReader(Origin origin, OnEntry on_entry, Windows::Sizes sizes)
    : impl_{std::make_unique<Impl>(origin, std::move(on_entry), sizes)} {}
ReplyReader::~ReplyReader() = default;

bool ReplyReader::feed(std::string_view bytes) { return impl_->feed(bytes); }
Result<Reply> ReplyReader::finish() { return impl_->finish(); }

}  // namespace ifmap::protocol
