#include "ifmap/protocol/window_reader.hpp"

#include "base/escape.hpp"
#include "ifmap/protocol/metadata.hpp"

namespace ifmap_v1::protocol {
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

/// By its local name. Empty if there is none.
pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return local_name(child) == name; });
}

/// In SOAP 1.2's form, or else in that of SOAP 1.1.
std::string reason_of(pugi::xml_node fault) {
  const pugi::xml_node text = child_named(child_named(fault, "Reason"), "Text");
  return (text.empty() ? child_named(fault, "faultstring") : text).text().get();
}

}  // namespace

class WindowReader::Impl {
 public:
  Impl(Origin origin, OnBatch on_batch, const Limits& limits)
      : origin_{origin}, limits_{limits}, on_batch_{std::move(on_batch)} {}

  bool read(Window& window) {
    try {
      // Only a file's errors need the text again, to count its lines.
      read_envelope(origin_ == Origin::file ? parse_xml(document_, window.text)
                                            : parse_xml_in_place(document_, window.text));
    } catch (const Malformed& malformed) {
      error_ = bad_text(origin_, malformed.what(), window.line_at(malformed.offset()));
    } catch (const std::bad_alloc&) {
      document_.reset();
      error_ = bad_text(origin_, "there is not enough memory to read it", window.line_at(0));
    }
    on_batch_(batch_);
    return !error_;
  }

  [[nodiscard]] Result<Reply> outcome() const { return error_ ? Result<Reply>{*error_} : reply_; }

 private:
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
    if (const pugi::xml_node fault = child_named(child_named(element, "Body"), "Fault"))
      return refuse(soap_fault, reason_of(fault), fault);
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
    const std::string subscription = result.attribute("name").value();
    const Namespaces::Scope scope{namespaces_, result};
    for_each_element(result, [&](pugi::xml_node item) {
      if (local_name(item) != "resultItem") throw unexpected(item, "<resultItem>");
      read_item(item, *kind, subscription);
    });
  }

  /// Adds an entry for each value.
  void read_item(pugi::xml_node item, EntryKind kind, const std::string& subscription) {
    const pugi::xml_node list = read_ends(item, batch_.next().item);
    const Namespaces::Scope outer{namespaces_, item};
    const Namespaces::Scope inner{namespaces_, list};
    std::size_t item_size = 0;
    for_each_element(list, [&](pugi::xml_node element) {
      Entry& entry = batch_.next();
      if (item_size > 0) repeat_ends(item, entry.item);
      entry.kind = kind;
      if (entry.subscription != subscription) entry.subscription = subscription;
      read_metadata(element, namespaces_, limits_, entry);
      const std::size_t size = size_of(entry);
      item_size += size;
      check_item_size(item_size, limits_, item);
      batch_.add(size);
      if (batch_.is_full()) on_batch_(batch_);
    });
  }

  void repeat_ends(pugi::xml_node element, db::Item& item) {
    if (batch_.bytes() == 0) {
      read_ends(element, item);
    } else {
      item.node = batch_.last().item.node;
      item.peer = batch_.last().item.peer;
    }
  }

  void read_error(pugi::xml_node result) {
    std::string text;
    for_each_element(result, [&](pugi::xml_node child) { text = child.text().get(); });
    refuse(printable(result.attribute("errorCode").value()), text, result);
  }

  void refuse(const std::string& code, const std::string& text, pugi::xml_node where) {
    if (origin_ == Origin::file)
      throw Malformed{"it holds an error in place of results: " + code + ": " + text, where};
    error_ = Error{Cause::refused, code + ": " + text, code};
  }

  Origin origin_;
  Limits limits_;
  OnBatch on_batch_;
  pugi::xml_document document_;
  Namespaces namespaces_;
  EntryBatch batch_;
  Reply reply_;
  std::optional<Error> error_;
};

WindowReader::WindowReader(Origin origin, OnBatch on_batch, const Limits& limits)
    : impl_{std::make_unique<Impl>(origin, std::move(on_batch), limits)} {}
WindowReader::~WindowReader() = default;
bool WindowReader::read(Window& window) { return impl_->read(window); }
Result<Reply> WindowReader::outcome() const { return impl_->outcome(); }

Error bad_text(Origin origin, std::string_view cause, std::size_t line) {
  if (origin == Origin::server) return {Cause::bad_reply, "bad reply: " + printable(cause)};
  return {Cause::bad_input, "line " + std::to_string(line) + ": " + printable(cause)};
}

}  // namespace ifmap_v1::protocol
