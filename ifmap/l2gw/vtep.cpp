#include "ifmap/l2gw/vtep.hpp"

#include <algorithm>

#include "ifmap/l2gw/transaction.hpp"

namespace ifmap_v1::l2gw {
namespace {

namespace json = boost::json;
using reconcile::Failure;
using reconcile::Outcome;
using reconcile::Token;

Failure fenced_by(Token higher, Token ours) {
  return {"the device has token " + std::to_string(higher) + ", and ours is " + std::to_string(ours), true};
}

/// The index of the result that is an error, or the size.
std::size_t first_error(const json::array& results) {
  const auto is_error = [](const json::value& result) {
    return result.is_object() && result.as_object().contains("error");
  };
  return static_cast<std::size_t>(std::ranges::find_if(results, is_error) - results.begin());
}

std::string refusal_in(const json::value& result) {
  // That is how a `wait` fails.
  if (result.at("error") == "timed out") return "the device has changed since it was read";
  const json::value* details = result.as_object().if_contains("details");
  return "the device refused: " + std::string{result.at("error").as_string()} +
         (details != nullptr ? ": " + std::string{details->as_string()} : "");
}

}  // namespace

Vtep::Vtep(const LinkOptions& link, std::string router)
    : database_{link, Tables::columns()}, router_{std::move(router)} {}

Outcome Vtep::raise_fence(Token token) {
  const Fence& fence = fence_.emplace(database_);
  const std::optional<Token> current = fence.token();
  if (current == token) return std::nullopt;
  if (current > token) return fenced_by(*current, token);

  const json::array results = database_.transact(fence.raise_to(token));
  const std::size_t error = first_error(results);
  if (error == results.size()) return std::nullopt;
  return Failure{error == 0 ? "the fence moved while it was being raised" : refusal_in(results[error])};
}

Outcome Vtep::read(reconcile::Objects& found) {
  tables_ = std::make_unique<Tables>(database_, router_);
  found = tables_->objects();
  faults_ = tables_->faults();
  limitation_.clear();
  if (const Schema& schema = database_.schema(); !schema.has("Logical_Switch", "replication_mode")) {
    limitation_ = "the device's schema " + schema.version() +
                  " has no replication_mode: check that it floods to every hypervisor, and not to only one";
  }
  return std::nullopt;
}

Outcome Vtep::apply(std::span<const reconcile::Operation> batch, Token token) {
  std::unique_ptr<Tables> tables = std::move(tables_);  // They are put back only if they are still true.
  if (!tables || !tables->can_serve(batch)) tables = std::make_unique<Tables>(database_, router_);
  Outcome failure = write(*tables, batch, token);
  if (!failure) tables->note_written(batch);
  if (!failure || (failure->is_untouched && failure->culprit == 0U)) tables_ = std::move(tables);
  return failure;
}

Outcome Vtep::write(Tables& tables, std::span<const reconcile::Operation> batch, Token token) {
  // Locators come and go with other rows, so they are looked up afresh.
  Locators locators = read_locators(database_);
  Transaction transaction{tables, std::move(locators), database_.schema(), router_};
  std::vector<std::size_t> ends;
  for (const reconcile::Operation& operation : batch) {
    try {
      transaction.add(operation);
    } catch (const std::runtime_error& error) {
      return Failure{.message = error.what(), .culprit = ends.size(), .is_untouched = true};
    }
    ends.push_back(transaction.size());
  }
  json::array operations = transaction.finish();
  operations.insert(operations.begin(), fence_.value().require(token));

  const json::array results = database_.transact(std::move(operations));
  const std::size_t error = first_error(results);
  if (error == results.size()) {
    faults_.insert(transaction.shortfalls().begin(), transaction.shortfalls().end());
    return std::nullopt;
  }
  if (error == 0) {
    const std::optional<Token> current = Fence{database_}.token();
    return current > token ? fenced_by(*current, token) : Failure{"the device has lost its fence"};
  }
  // An error after the last object's operations is a port's or the commit's, which blames none.
  const auto culprit = std::ranges::lower_bound(ends, error);
  Failure failure{refusal_in(results[error])};
  if (culprit != ends.end()) failure.culprit = culprit - ends.begin();
  return failure;
}

}  // namespace ifmap_v1::l2gw
