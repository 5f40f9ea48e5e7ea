#include "ifmap/protocol/item_splitter.hpp"

#include <algorithm>

#include "base/byte_set.hpp"
#include "ifmap/protocol/over_limit.hpp"
#include "ifmap/protocol/xml.hpp"

namespace ifmap_v1::protocol {
namespace {

// The envelope is parsed again in every window. A real one has five tags of a few hundred bytes.
constexpr std::size_t deepest_envelope = 32;
constexpr std::size_t longest_envelope_tag = 8192;

constexpr std::size_t stride = 64;

/// Whether one of the first `count` bytes opens a section, or a tag whose name starts with `initial`. It
/// reads two bytes further. With no branch in it, the compiler vectorises it.
inline bool may_matter(std::string_view text, std::size_t count, char initial) {
  const auto mask = [](bool condition) { return static_cast<unsigned char>(condition); };
  unsigned char found = 0;
  for (std::size_t at = 0; at < count; ++at) {
    const char next = text[at + 1];
    found |= static_cast<unsigned char>(
        mask(text[at] == '<') &
        (mask(next == '!') | mask(next == '?') | mask(next == initial) | mask(text[at + 2] == initial)));
  }
  return found != 0;
}

std::string_view name_of(std::string_view tag) {
  tag.remove_prefix(tag.starts_with("</") ? 2 : 1);
  static constexpr ByteSet ends{" \t\r\n/>"};
  return {tag.begin(), std::ranges::find_if(tag, [](char byte) { return ends.has(byte); })};
}

std::size_t count_lines(std::string_view text) {
  std::size_t lines = 0;
  for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) ++lines;
  return lines;
}

}  // namespace

std::size_t Window::line_at(std::size_t offset) const {
  return 1 + lines_before + count_lines(std::string_view{text}.substr(0, offset));
}

ItemSplitter::ItemSplitter(std::function<void(Window&)> on_window, Sizes sizes)
    : on_window_{std::move(on_window)}, sizes_{sizes} {}

void ItemSplitter::feed(std::string_view bytes) {
  // In slices, because each cut moves what lies beyond it.
  constexpr std::size_t slice = std::size_t{16} * 1024;
  for (std::size_t at = 0; at < bytes.size(); at += slice) {
    buffer_.append(bytes.substr(at, slice));
    while (scan_next()) {
    }
    check_size(buffer_.size());
  }
}

void ItemSplitter::finish() {
  if (!root_seen_ && unscanned().empty()) throw Malformed{"it is empty", 0};
  if (!open_tags_.empty() || item_depth_ > 0 || !unscanned().empty()) {
    throw Malformed{"it is cut off before the end of the XML", buffer_.size()};
  }
  hand_over();
}

std::size_t ItemSplitter::line_at(std::size_t offset) const {
  return 1 + lines_before_ + count_lines(std::string_view{buffer_}.substr(0, offset));
}

bool ItemSplitter::scan_next() {
  if (!(item_depth_ > 0 ? skip_within_item() : skip_to_markup())) return false;
  const std::string_view markup = unscanned();
  if (markup.size() < 2) return false;
  return markup[1] == '!' || markup[1] == '?' ? scan_section() : scan_tag();
}

bool ItemSplitter::skip_to_markup() {
  // Files have lost theirs by now, but XML allows one in a reply too.
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (scanned_ == 0 && byte_order_mark.starts_with(buffer_.substr(0, byte_order_mark.size()))) {
    if (buffer_.size() < byte_order_mark.size()) return false;
    scanned_ = byte_order_mark.size();
  }
  const bool text_is_allowed = !open_tags_.empty();
  const std::size_t next = text_is_allowed ? unscanned().find('<') : unscanned().find_first_not_of(" \t\r\n");
  scanned_ = next == std::string_view::npos ? buffer_.size() : scanned_ + next;
  if (next == std::string_view::npos) return false;
  if (buffer_[scanned_] == '<') return true;
  throw Malformed{root_seen_ ? "there is text after the end of the XML" : "it is not XML", scanned_};
}

/// The hot loop. A '<' always starts markup, so other tags can be passed without finding their ends.
bool ItemSplitter::skip_within_item() {
  const std::string_view text = buffer_;
  const char initial = item_name_.front();
  for (; scanned_ < text.size(); scanned_ = std::min(scanned_ + stride, text.size())) {
    if (scanned_ + stride + 2 <= text.size() && !may_matter(text.substr(scanned_), stride, initial)) continue;
    const std::string_view so_far = text.substr(0, scanned_ + stride);
    for (std::size_t at = so_far.find('<', scanned_); at != std::string_view::npos;
         at = so_far.find('<', at + 1)) {
      if (at + 2 < text.size() && !may_matter(text.substr(at), 1, initial)) continue;
      scanned_ = at;
      return true;
    }
  }
  return false;
}

bool ItemSplitter::scan_section() {
  const Section* section = section_at(unscanned());
  if (section == nullptr) {
    if (unscanned().size() < std::string_view{"<![CDATA["}.size()) return false;
    throw Malformed{"it has a DOCTYPE, which IF-MAP does not allow", scanned_};
  }
  const std::size_t body = scanned_ + section->open.size();
  const std::size_t close = buffer_.find(section->close, std::max(body, searched_));
  if (close == std::string_view::npos) {
    searched_ = buffer_.size() - section->close.size();
    return false;
  }
  scanned_ = close + section->close.size();
  return true;
}

bool ItemSplitter::scan_tag() {
  for (searched_ = std::max(searched_, scanned_); searched_ < buffer_.size(); ++searched_) {
    const char byte = buffer_[searched_];
    if (quote_ != 0) {
      if (byte == quote_) quote_ = 0;
    } else if (byte == '"' || byte == '\'') {
      quote_ = byte;
    } else if (byte == '>') {
      const std::string_view tag = unscanned().substr(0, searched_ + 1 - scanned_);
      scanned_ += tag.size();
      on_tag(tag);
      return true;
    }
  }
  return false;
}

void ItemSplitter::on_tag(std::string_view tag) {
  const std::string_view name = name_of(tag);
  const bool closes = tag.starts_with("</");
  const bool opens = !closes && !tag.ends_with("/>");
  if (item_depth_ > 0) {
    if (name != item_name_) return;
    if (opens) ++item_depth_;
    if (closes && --item_depth_ == 0) on_item_end();
    return;
  }
  if (open_tags_.empty() && root_seen_) throw Malformed{"there is more after the end of the XML", scanned_};
  if (open_tags_.size() > deepest_envelope) throw Malformed{"it is not an IF-MAP reply", scanned_};
  root_seen_ = true;
  if (closes && !open_tags_.empty()) open_tags_.pop_back();
  if (!opens) return;
  if (split_name(name).local == "resultItem" && !open_tags_.empty()) {
    item_name_ = name;
    item_depth_ = 1;
  } else {
    if (tag.size() > longest_envelope_tag) throw Malformed{"it is not an IF-MAP reply", scanned_};
    open_tags_.emplace_back(tag);
  }
}

void ItemSplitter::on_item_end() {
  check_size(scanned_);
  if (scanned_ >= sizes_.window) cut();
  last_item_end_ = scanned_;
}

void ItemSplitter::cut() {
  const std::string beyond{unscanned()};
  buffer_.resize(scanned_);
  for (auto tag = open_tags_.crbegin(); tag != open_tags_.crend(); tag = std::next(tag)) {
    buffer_.append("</").append(name_of(*tag)).append(">");
  }
  hand_over();
  for (const std::string& tag : open_tags_) buffer_ += tag;
  lines_before_ -= count_lines(buffer_);
  scanned_ = searched_ = buffer_.size();
  buffer_ += beyond;
}

void ItemSplitter::hand_over() {
  Window window{std::move(buffer_), lines_before_};
  lines_before_ += count_lines(window.text);
  on_window_(window);
  buffer_ = std::move(window.text.erase());
}

void ItemSplitter::check_size(std::size_t end) const {
  if (end - last_item_end_ <= sizes_.largest_item) return;
  throw Malformed{over_limit("an item is", "max-item-size", sizes_.largest_item), last_item_end_};
}

}  // namespace ifmap_v1::protocol
