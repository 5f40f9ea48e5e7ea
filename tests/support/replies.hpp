#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "ifmap/protocol/reply_reader.hpp"

namespace ifmap_v1::test {

struct Read {
  Result<protocol::Reply> reply;
  std::vector<Entry> entries;
};

struct Sizes {
  std::size_t window = protocol::ItemSplitter::usual_size;
  std::size_t largest_item = Limits{}.max_item_size;
};

inline Read read_reply(std::string_view text, std::size_t piece_size = std::string_view::npos,
                       Sizes sizes = {}, protocol::Origin origin = protocol::Origin::server) {
  Read read;
  protocol::ReplyReader reader{origin,
                               [&](std::span<const Entry> entries) {
                                 read.entries.insert(read.entries.end(), entries.begin(), entries.end());
                               },
                               {.max_item_size = sizes.largest_item},
                               sizes.window};
  for (; !text.empty(); text.remove_prefix(std::min(piece_size, text.size())))
    reader.feed(text.substr(0, piece_size));
  read.reply = reader.finish();
  return read;
}

inline std::string envelope(const std::string& answer) {
  return "<e:Envelope xmlns:e='http://www.w3.org/2003/05/soap-envelope'><e:Body>"
         "<i:response xmlns:i='http://www.trustedcomputinggroup.org/2010/IFMAP/2'>" +
         answer + "</i:response></e:Body></e:Envelope>";
}

inline std::string file_text(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream{path, std::ios::binary}.rdbuf();
  return std::move(text).str();
}

}  // namespace ifmap_v1::test
