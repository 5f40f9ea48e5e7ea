#include "db/src/packed.hpp"

#include <algorithm>

namespace ifmap_v1::db {
namespace {

constexpr char end_of_value = '\0';
constexpr char end_of_attributes = '\1';

Value unpack_one(std::string_view bytes) {
  const std::size_t split = bytes.find(end_of_attributes);
  if (split == std::string_view::npos) return {.content = std::string{bytes}};
  return {std::string{bytes.substr(0, split)}, std::string{bytes.substr(split + 1)}};
}

std::string_view value_at(std::string_view bag, std::size_t offset) {
  return bag.substr(offset, bag.find(end_of_value, offset) - offset);
}

std::size_t lower_bound(std::string_view bag, std::string_view value) {
  std::size_t offset = 0;
  while (offset < bag.size() && value_at(bag, offset) < value) offset = bag.find(end_of_value, offset) + 1;
  return offset;
}

}  // namespace

std::string_view pack(const Value& value, std::string& buffer) {
  if (value.attributes.empty()) return value.content;
  return buffer.assign(value.attributes).append(1, end_of_attributes).append(value.content);
}

std::vector<Value> unpack(Packed packed) {
  std::vector<Value> values;
  if (packed.cardinality == Cardinality::single) {
    values.push_back(unpack_one(packed.bytes));
    return values;
  }
  for (std::size_t offset = 0; offset < packed.bytes.size();) {
    const std::string_view value = value_at(packed.bytes, offset);
    values.push_back(unpack_one(value));
    offset += value.size() + 1;
  }
  return values;
}

Value unpack_first(Packed packed) { return unpack_one(value_at(packed.bytes, 0)); }

std::size_t values_in(std::string_view bag) {
  return static_cast<std::size_t>(std::ranges::count(bag, end_of_value));
}

std::string bag_with(std::string_view bag, std::string_view value) {
  const std::size_t offset = lower_bound(bag, value);
  return std::string{bag.substr(0, offset)}.append(value).append(1, end_of_value).append(bag.substr(offset));
}

std::string bag_without(std::string_view bag, std::string_view value) {
  const std::size_t offset = lower_bound(bag, value);
  std::string rest{bag};
  if (offset < bag.size() && value_at(bag, offset) == value) rest.erase(offset, value.size() + 1);
  return rest;
}

}  // namespace ifmap_v1::db
