#include "vtep.hpp"

#include <algorithm>

#include <boost/json/serialize.hpp>

#include "common/number.hpp"
#include "transaction.hpp"

namespace l2gw {
namespace {

namespace json = boost::json;
using ifmap::reconcile::Failure;
using ifmap::reconcile::Outcome;
using ifmap::reconcile::Token;

constexpr const char* token_key = "l2gw-agent:token";

json::array token_entry(Token token) { return map_of(token_key, json::string{std::to_string(token)}); }

std::optional<Token> token_in(const json::value& settings) {
  for (const json::value& pair : pairs_in(settings)) {
    if (pair.at(0) != token_key) continue;
    if (const std::optional<Token> token = ifmap::number_in<Token>(pair.at(1).as_string())) return token;
    throw std::runtime_error{std::string{token_key} + " in Global's other_config is not a number"};
  }
  return std::nullopt;
}

Failure fenced_by(Token higher, Token ours) {
  return {"the device has token " + std::to_string(higher) + ", and ours is " + std::to_string(ours), true};
}

/// Fails the whole transaction at once, unless Global's other_config passes the test.
json::object require_settings(std::string_view verb, const json::value& operand) {
  return {{"op", "wait"},
          {"timeout", 0},
          {"table", "Global"},
          {"where", clause("other_config", verb, operand)},
          {"columns", json::array{"other_config"}},
          {"until", "!="},
          {"rows", json::array{}}};
}

/// The index of the result that is an error, or the size.
std::size_t first_error(const json::array& results) {
  const auto is_error = [](const json::value& result) {
    return result.is_object() && result.as_object().contains("error");
  };
  return static_cast<std::size_t>(std::ranges::find_if(results, is_error) - results.begin());
}

std::string refusal_in(const json::value& result) {
  const json::value* details = result.as_object().if_contains("details");
  return "the device refused: " + std::string{result.at("error").as_string()} +
         (details != nullptr ? ": " + std::string{details->as_string()} : "");
}

}  // namespace

Vtep::Vtep(const std::string& address, std::chrono::milliseconds timeout, std::string router)
    : database_{address, timeout, Tables::columns()}, router_{std::move(router)} {}

json::value Vtep::read_settings() {
  json::array select;
  select.push_back(json::object{{"op", "select"},
                                {"table", "Global"},
                                {"where", json::array{}},
                                {"columns", json::array{"other_config"}}});
  const json::array results = database_.transact(select);
  if (first_error(results) < results.size()) throw std::runtime_error{refusal_in(results.front())};
  if (results.at(0).at("rows").as_array().empty())
    throw std::runtime_error{"the device has no Global row yet"};
  return results[0].at("rows").at(0).at("other_config");
}

/// Compare and swap, so that of two who raise it at once the lower cannot win.
Outcome Vtep::raise_fence(Token token) {
  const json::value settings = read_settings();
  const std::optional<Token> fence = token_in(settings);
  if (fence == token) return std::nullopt;
  if (fence > token) return fenced_by(*fence, token);

  json::array replace = clause("other_config", "delete", token_key);
  replace.push_back(json::array{"other_config", "insert", token_entry(token)});
  const json::array results = database_.transact(
      {require_settings("==", settings),
       json::object{
           {"op", "mutate"}, {"table", "Global"}, {"where", json::array{}}, {"mutations", replace}}});
  const std::size_t error = first_error(results);
  if (error == results.size()) return std::nullopt;
  return Failure{error == 0 ? "the fence moved while it was being raised" : refusal_in(results[error])};
}

Outcome Vtep::read(ifmap::reconcile::Objects& found) {
  found = Tables{database_.transact(Tables::selects()), router_}.objects();
  return std::nullopt;
}

Outcome Vtep::apply(std::span<const ifmap::reconcile::Operation> batch, Token token) {
  // Rows are referred to by UUID, and locators come and go with other rows, so they are looked up afresh.
  const Tables tables{database_.transact(Tables::selects()), router_};
  Transaction transaction{tables, router_};
  std::vector<std::size_t> ends;
  for (const ifmap::reconcile::Operation& operation : batch) {
    try {
      transaction.add(operation);
    } catch (const std::runtime_error& error) {
      return Failure{.message = error.what(), .culprit = ends.size()};
    }
    ends.push_back(transaction.operations().size());
  }
  json::array operations = transaction.operations();
  operations.insert(operations.begin(), require_settings("includes", token_entry(token)));

  const json::array results = database_.transact(operations);
  const std::size_t error = first_error(results);
  if (error == results.size()) return std::nullopt;
  if (error == 0) {
    const std::optional<Token> fence = token_in(read_settings());
    return fence > token ? fenced_by(*fence, token) : Failure{"the device has lost its fence"};
  }
  // An error after the last operation is the commit's, which blames none.
  const auto culprit = std::ranges::lower_bound(ends, error);
  Failure failure{refusal_in(results[error])};
  if (culprit != ends.end()) failure.culprit = culprit - ends.begin();
  return failure;
}

}  // namespace l2gw
