#include "ifmap/mock/src/service.hpp"

#include <algorithm>
#include <utility>

#include "base/random_id.hpp"
#include "ifmap/protocol/metadata.hpp"

namespace ifmap_v1::mock {
namespace {

using protocol::local_name;
using protocol::Namespaces;

/// No user name holds a colon, so no client can be taken for the server's own publisher.
constexpr const char* own_user = "mock:";

std::string publisher_of(const std::string& user) { return user + "-1"; }

pugi::xml_node last_element(pugi::xml_node parent) {
  pugi::xml_node last;
  protocol::for_each_element(parent, [&](pugi::xml_node child) { last = child; });
  return last;
}

}  // namespace

void check_identifiers(std::span<const db::Item> items) {
  std::string discarded;
  for (const db::Item& item : items) protocol::append_ends(discarded.erase(), item);
}

void Service::handle(const Incoming& incoming) {
  std::string operation;
  try {
    pugi::xml_document document;
    Namespaces namespaces;
    const pugi::xml_node envelope = protocol::parse_xml(document, incoming.body);
    const Namespaces::Scope in_envelope{namespaces, envelope};
    const Namespaces::Scope in_body{namespaces, last_element(envelope)};
    const pugi::xml_node request = last_element(last_element(envelope));
    const Namespaces::Scope in_request{namespaces, request};
    operation = dialect_ == Dialect::embedded ? incoming.soap_action : local_name(request);
    if (const auto answer = perform(incoming, operation, request, namespaces)) {
      reply(incoming.connection, operation, *answer);
    }
  } catch (const Refusal& refusal) {
    reply(incoming.connection, operation, error_result(refusal.code(), refusal.what()));
  } catch (const protocol::Malformed& malformed) {
    reply(incoming.connection, operation, error_result("Failure", malformed.what()));
  } catch (const Silence&) {
    return;
  }
}

std::optional<std::string> Service::perform(const Incoming& incoming, const std::string& operation,
                                            pugi::xml_node request, Namespaces& namespaces) {
  if (operation == "newSession") return new_session(incoming, request);
  if (operation == "renewSession") ++counters_->probes;
  if (dialect_ == Dialect::embedded && operation != "poll" && operation != "subscribe" &&
      operation != "search") {
    throw Refusal{"InvalidMethod", "this server does not know " + operation};
  }

  const auto session = session_of(incoming, request);
  if (operation == "poll") {
    poll(session, incoming.connection);
    return std::nullopt;
  }
  if (operation == "search") return search(request, namespaces);
  if (operation == "renewSession") return "<renewSessionResult/>";
  if (operation == "subscribe") {
    subscribe(session->second, request, namespaces);
    return "<subscribeReceived/>";
  }
  if (operation == "publish") {
    publish(session, request, namespaces);
    return "<publishReceived/>";
  }
  if (operation == "purgePublisher") {
    const std::string publisher = publisher_of(incoming.user);
    if (request.attribute("ifmap-publisher-id").value() != publisher)
      throw Refusal{"AccessDenied", "not your metadata"};
    remove_everywhere([&](const Record& record) { return record.stamp->publisher == publisher; });
    return "<purgePublisherReceived/>";
  }
  if (operation != "endSession") throw Refusal{"Failure", "unknown request '" + operation + "'"};
  end(session);
  return "<endSessionResult/>";
}

// Sessions

std::string Service::new_session(const Incoming& incoming, pugi::xml_node request) {
  const auto older =
      std::ranges::find_if(sessions_, [&](const auto& entry) { return entry.second.user == incoming.user; });
  if (dialect_ == Dialect::stock && !request.attribute("max-per-poll-result-size").empty()) {
    refused_logins_.insert(incoming.connection);
    throw Refusal{"Failure", "the schema has no attribute max-per-poll-result-size"};
  }
  const Subscriptions::Limits limits{read_size(request, "max-poll-result-size", 5'000'000),
                                     read_size(request, "max-per-poll-result-size", std::size_t{128} * 1024)};
  if (older != sessions_.end() && dialect_ != Dialect::embedded) {
    if (refused_logins_.contains(incoming.connection))
      throw Refusal{"AccessDenied", "the user has a session"};
    end(older);
  }

  ++counters_->logins;
  const std::string id = random_id();
  sessions_.emplace(id, Session{incoming.user, incoming.connection, Subscriptions{map_, dialect_, limits}});
  std::string answer = "<newSessionResult";
  protocol::append_attribute(answer, "session-id", id);
  protocol::append_attribute(answer, "ifmap-publisher-id", publisher_of(incoming.user));
  return answer + "/>";
}

Service::Sessions::iterator Service::session_of(const Incoming& incoming, pugi::xml_node request) {
  const auto session = sessions_.find(request.attribute("session-id").value());
  if (session == sessions_.end() || session->second.user != incoming.user) {
    throw Refusal{"InvalidSessionID", "no such session"};
  }
  return session;
}

void Service::end(Sessions::iterator session) {
  const auto ended = sessions_.extract(session);
  if (ended.mapped().is_polling) reply(ended.mapped().polls.value(), "poll", "<endSessionResult/>");
  if (sessions_with_metadata_.erase(ended.key()) == 0) return;
  remove_everywhere([&](const Record& record) { return record.stamp->session == ended.key(); });
}

void Service::end_sessions() {
  while (!sessions_.empty()) end(sessions_.begin());
}

void Service::on_closed(ConnectionId connection) {
  refused_logins_.erase(connection);
  for (auto session = sessions_.begin(); session != sessions_.end(); ++session) {
    if (session->second.commands == connection) session->second.commands = {};
    if (session->second.polls != connection) continue;
    session->second.polls.reset();
    if (std::exchange(session->second.is_polling, false)) end(session);
    return;
  }
}

bool Service::carries_polls(ConnectionId connection) const {
  return std::ranges::any_of(sessions_, [&](const auto& entry) { return entry.second.polls == connection; });
}

void Service::count_sessions() const {
  counters_->open_sessions = sessions_.size();
  counters_->idle_polls = static_cast<std::size_t>(std::ranges::count_if(sessions_, [](const auto& entry) {
    return entry.second.is_polling && entry.second.subscriptions.results() == 0;
  }));
}

// Reading

void Service::poll(Sessions::iterator session, ConnectionId connection) {
  Session& state = session->second;
  if (connection == state.commands && dialect_ != Dialect::embedded) {
    throw Refusal{"Failure", "a poll needs a connection of its own"};
  }
  if (state.is_polling) {
    end(session);
    throw Refusal{"InvalidSessionID", "a second poll ends the session"};
  }
  state.polls = connection;
  state.is_polling = true;
}

void Service::answer_polls(std::size_t least_results) {
  for (auto& [id, session] : sessions_) {
    if (!session.is_polling || session.subscriptions.results() < least_results) continue;
    session.is_polling = false;
    reply(session.polls.value(), "poll", session.subscriptions.take_results());
  }
}

Search Service::allowed_search(pugi::xml_node element, const Namespaces& namespaces) const {
  Search search = read_search(element, namespaces);
  if (search.max_depth > max_depth_.value_or(SIZE_MAX)) throw Refusal{"Failure", "max-depth is too large"};
  return search;
}

void Service::subscribe(Session& session, pugi::xml_node request, Namespaces& namespaces) {
  protocol::for_each_element(request, [&](pugi::xml_node element) {
    const std::string name = element.attribute("name").value();
    if (name.empty() || name.size() > 20)
      throw Refusal{"Failure", "a subscription's name has 1 to 20 characters"};
    if (local_name(element) == "delete") return session.subscriptions.remove(name);
    const Namespaces::Scope scope{namespaces, element};
    session.subscriptions.add(name, allowed_search(element, namespaces));
    ++counters_->subscriptions;
  });
}

std::string Service::search(pugi::xml_node request, const Namespaces& namespaces) {
  ++counters_->searches;
  const Reach reach{map_, allowed_search(request, namespaces), false};
  if (dialect_ == Dialect::embedded && !reach.search().report.names) return "<searchResult/>";
  std::string answer = Renderer{map_, dialect_}.result(EntryKind::found, {}, reach.rows());
  if (dialect_ != Dialect::embedded && answer.size() > reach.search().max_size) {
    throw Refusal{"SearchResultsTooBig", "the results exceed max-size"};
  }
  return answer;
}

// Writing

void Service::publish(Sessions::iterator session, pugi::xml_node request, Namespaces& namespaces) {
  const auto lasting = stamp(session->second.user);
  const auto fleeting =
      std::make_shared<const Stamp>(Stamp{lasting->publisher, session->first, lasting->time});
  Edits edits;
  std::vector<Row> notices;
  // A publish is atomic, so all of it is read before any of it is done.
  std::vector<std::function<void()>> steps;
  protocol::for_each_element(request, [&](pugi::xml_node element) {
    Entry entry;
    if (local_name(element) == "delete") {
      const Namespaces::Scope scope{namespaces, element};
      protocol::read_ends(element, entry.item);
      steps.emplace_back(
          [&, place = map_.place_of(entry.item), filter = read_filter(element, "filter", namespaces)] {
            const auto matches = [&](const Record& record) {
              return filter.matches(record.metadata) &&
                     (!filter.publisher || filter.publisher == record.stamp->publisher);
            };
            map_.remove(place, matches, edits);
          });
      return;
    }
    const bool is_forever = element.attribute("lifetime").value() == std::string_view{"forever"};
    if (!is_forever) sessions_with_metadata_.insert(session->first);
    const pugi::xml_node list = protocol::read_ends(element, entry.item);
    const protocol::Namespaces::Scope outer{namespaces, element};
    const protocol::Namespaces::Scope inner{namespaces, list};
    protocol::for_each_element(list, [&](pugi::xml_node value) {
      protocol::read_metadata(value, namespaces, {}, entry);
      map_.check_cardinality(entry.item.metadata);
      const PlaceId place = map_.place_of(entry.item);
      const Record record{entry.item.metadata, is_forever ? lasting : fleeting};
      if (local_name(element) == "notify")
        return notices.push_back({place, std::make_shared<const Record>(record)});
      steps.emplace_back([&, place, record] { map_.add(place, record, edits); });
    });
  });
  for (const auto& step : steps) step();
  tell_subscribers(edits, notices);
}

void Service::publish(std::span<const db::Item> items) {
  check_identifiers(items);
  const auto own = stamp(own_user);
  Edits edits;
  for (const db::Item& item : items) map_.add(map_.place_of(item), {item.metadata, own}, edits);
  tell_subscribers(edits);
}

void Service::remove(std::span<const db::Item> items) {
  Edits edits;
  for (const db::Item& item : items) {
    const Filter filter{std::set{MetadataName{item.metadata.name, item.metadata.xml_namespace}}};
    map_.remove(
        map_.place_of(item), [&](const Record& record) { return filter.matches(record.metadata); }, edits);
  }
  tell_subscribers(edits);
}

void Service::purge() {
  remove_everywhere(
      [own = publisher_of(own_user)](const Record& record) { return record.stamp->publisher == own; });
}

std::shared_ptr<const Stamp> Service::stamp(const std::string& user) {
  using std::chrono::microseconds;
  last_time_ = std::max(last_time_ + microseconds{1},
                        std::chrono::floor<microseconds>(std::chrono::system_clock::now()));
  return std::make_shared<const Stamp>(Stamp{publisher_of(user), {}, last_time_});
}

void Service::remove_everywhere(const std::function<bool(const Record&)>& matches) {
  Edits edits;
  for (PlaceId place = 0; place < map_.size(); ++place) map_.remove(place, matches, edits);
  tell_subscribers(edits);
}

void Service::tell_subscribers(const Edits& edits, const std::vector<Row>& notices) {
  for (auto& [id, session] : sessions_) session.subscriptions.on_publish(edits, notices);
}

void Service::reply(ConnectionId connection, std::string_view operation, std::string_view answer) {
  send_(connection, operation, Renderer{map_, dialect_}.envelope(answer));
}

}  // namespace ifmap_v1::mock
