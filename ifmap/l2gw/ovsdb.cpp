#include "ifmap/l2gw/ovsdb.hpp"

#include <stdexcept>
#include <utility>

#include <boost/json/serialize.hpp>

#include "base/json_fields.hpp"
#include "ifmap/l2gw/notation.hpp"

namespace ifmap_v1::l2gw {
namespace {

namespace json = boost::json;
using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr const char* database_name = "hardware_vtep";

}  // namespace

std::string Schema::version() const { return text_of(description_.at("version")); }

bool Schema::has(std::string_view table, std::string_view column) const {
  return !field(field(field(field(description_, "tables"), table), "columns"), column).is_null();
}

json::object Schema::existing(const json::object& wanted) const {
  json::object found;
  for (const auto& [table, columns] : wanted) {
    json::array& kept = found[table].emplace_array();
    for (const json::value& column : columns.as_array()) {
      if (has(table, column.as_string())) kept.push_back(column);
    }
  }
  return found;
}

Ovsdb::Ovsdb(const LinkOptions& options, json::object monitored)
    : link_{options}, timeout_{options.timeout}, monitored_(std::move(monitored)) {}

const Schema& Ovsdb::schema() {
  if (!schema_) connect();
  return schema_.value();
}

/// While an agent stands by, the device's calls queue up, and it gives up on all but the last.
void Ovsdb::connect() {
  for (const auto deadline = steady_clock::now() + timeout_; !schema_;) {
    try {
      schema_ = greet();
    } catch (const std::exception& error) {
      if (!link_.has_caller() || steady_clock::now() > deadline) fail(error);
      disconnect();
    }
  }
}

Schema Ovsdb::greet() {
  link_.open();
  Schema schema{call("get_schema", json::array{database_name})};
  json::object requests = schema.existing(monitored_);
  for (auto& [table, columns] : requests)
    columns = json::object{{"columns", columns}, {"select", json::object{{"initial", false}}}};
  call("monitor", {database_name, nullptr, std::move(requests)});
  return schema;
}

void Ovsdb::fail(const std::exception& error) {
  disconnect();
  throw std::runtime_error{link_.address() + ": " + error.what()};
}

void Ovsdb::disconnect() {
  link_.close();
  schema_.reset();
  parser_.reset();
  reply_.reset();
}

json::array Ovsdb::transact(json::array operations) {
  if (!schema_) connect();
  try {
    operations.emplace(operations.begin(), database_name);
    return std::move(call("transact", std::move(operations)).as_array());
  } catch (const std::exception& error) {
    fail(error);
  }
}

std::vector<json::array> Ovsdb::read(json::array selects) {
  std::vector<json::array> rows;
  for (json::value& result : transact(std::move(selects))) {
    if (!field(result, "rows").is_array())
      throw std::runtime_error{"the device refused a read: " + json::serialize(result)};
    rows.emplace_back(std::move(result.at("rows").as_array()));
  }
  return rows;
}

bool Ovsdb::has_news() {
  try {
    while (schema_ && !has_news_ && receive(milliseconds{1})) {
    }
    return std::exchange(has_news_, false);
  } catch (const std::exception&) {
    disconnect();
    return true;
  }
}

json::value Ovsdb::call(std::string_view method, json::array parameters) {
  json::object request{{"method", method}, {"id", ++last_id_}};
  request["params"] = std::move(parameters);
  link_.send(json::serialize(request));
  for (const auto deadline = steady_clock::now() + timeout_; !reply_;) {
    const auto left = std::chrono::ceil<milliseconds>(deadline - steady_clock::now());
    if (left.count() <= 0 || !receive(left)) throw std::runtime_error{"timed out: no answer"};
  }
  json::value reply = std::exchange(reply_, std::nullopt).value();
  if (!reply.at("error").is_null()) throw std::runtime_error{json::serialize(reply.at("error"))};
  return std::move(reply.at("result"));
}

bool Ovsdb::receive(milliseconds time) {
  std::string_view bytes = link_.receive(time);
  if (bytes.empty()) return false;
  // Messages follow each other with nothing to part them.
  while (!bytes.empty()) {
    bytes.remove_prefix(parser_.write_some(bytes.data(), bytes.size()));
    if (!parser_.done()) continue;
    on_message(parser_.release());
    parser_.reset();
  }
  return true;
}

void Ovsdb::on_message(json::value message) {
  const json::value& method = field(message, "method");
  if (method.is_null()) {
    if (message.at("id") == last_id_) reply_.emplace(std::move(message));
  } else if (method == "echo") {
    link_.send(json::serialize(
        json::object{{"result", message.at("params")}, {"error", nullptr}, {"id", message.at("id")}}));
  } else {
    has_news_ = true;
  }
}

}  // namespace ifmap_v1::l2gw
