#pragma once

#include <memory>
#include <string_view>

#include "ifmap/db/stage.hpp"
#include "ifmap/snapshot.hpp"

namespace ifmap_v1::formats {

/// Reads a JSON or NDJSON dump into a stage, as items that would be dumped in just that form.
class JsonReader {
 public:
  /// What the dump says of itself goes into `snapshot`.
  JsonReader(db::Stage& stage, Snapshot& snapshot);
  JsonReader(const JsonReader&) = delete;
  JsonReader& operator=(const JsonReader&) = delete;
  ~JsonReader();

  /// False once the text is known to be bad. finish() then says why.
  bool feed(std::string_view text);
  Result<> finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ifmap_v1::formats
