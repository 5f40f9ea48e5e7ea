#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "ifmap/namespace.hpp"

namespace ifmap_v1::reconcile {

/// Rises with each new leader.
using Token = std::uint64_t;

/// Something on a device. What keys and values mean is between the application and its Device.
struct Object {
  /// Equal text means that nothing needs doing.
  std::string value = {};
  /// The keys of its parents.
  std::set<std::string> needs = {};
  /// Only from Device::read(). What is not ours is never changed, but ours may need it, and it may need ours.
  bool is_ours = true;

  bool operator==(const Object&) const = default;
};

using Objects = std::map<std::string, Object>;

struct Operation {
  enum class Kind : std::uint8_t { create, update, remove };

  Kind kind = Kind::create;
  std::string key;
  Object object;  ///< As it is to be; for a removal, as it was read.

  bool operator==(const Operation&) const = default;
};

struct Failure {
  std::string message;
  /// The device has seen a higher token.
  bool is_fenced = false;
  /// The index in the batch of the operation that is to blame, if that is known.
  std::optional<std::size_t> culprit = {};
  /// Nothing was sent, so the device need not be read back.
  bool is_untouched = false;
};

/// Nothing on success.
using Outcome = std::optional<Failure>;

/// The adapter for one device. Its calls come one at a time on the reconciler's thread. They may block, but
/// need a time limit of their own. An exception counts as a Failure.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// From now on the device must refuse lower tokens. Called before every read(), since a device may have
  /// forgotten.
  virtual Outcome raise_fence(Token token) = 0;
  /// Fills `found` with all that is ours, and with whatever else ours may need or collide with.
  virtual Outcome read(Objects& found) = 0;
  /// No operation of a batch depends on another. After a failure any part of it may have been applied.
  virtual Outcome apply(std::span<const Operation> batch, Token token) = 0;
  /// Asked a few times a second while nothing is to be done: has the connection dropped, or the device been
  /// changed?
  virtual bool may_have_changed() { return false; }
};

}  // namespace ifmap_v1::reconcile
