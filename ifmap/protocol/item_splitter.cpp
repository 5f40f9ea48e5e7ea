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

/// Where the next section may start, in `text` from `from` on.
std::size_t find_section(std::string_view text, std::size_t from) {
  for (const char mark : {'!', '?'}) {
    std::size_t at = text.find(mark, from + 1);
    while (at != std::string_view::npos && text[at - 1] != '<') at = text.find(mark, at + 1);
    if (at != std::string_view::npos) text = text.substr(0, at - 1);
  }
  return text.size();
}

/// Where the next tag that may be called `item_name` starts. It looks for the capital I of `resultItem`.
std::size_t find_item_tag(std::string_view text, std::size_t from, std::string_view item_name) {
  const std::string_view start = item_name.substr(0, item_name.rfind('I'));
  for (std::size_t at = text.find('I', from); at != std::string_view::npos; at = text.find('I', at + 1)) {
    std::string_view before = text.substr(from, at - from);
    if (!before.ends_with(start)) continue;
    before.remove_suffix(start.size());
    if (before.ends_with('/')) before.remove_suffix(1);
    if (before.ends_with('<')) return from + before.size() - 1;
  }
  return text.size();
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

ItemSplitter::ItemSplitter(std::function<void(Window&)> on_window, Sizes sizes, bool counts_lines)
    : on_window_{std::move(on_window)}, sizes_{sizes}, counts_lines_{counts_lines} {}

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

/// The hot loop. A '<' always starts markup, so other tags can be passed without finding their ends. There
/// are too many to stop at each, so it searches for rare bytes.
bool ItemSplitter::skip_within_item() {
  // Not far ahead, or an item with many sections would be searched once for each.
  const std::size_t reach = 2048 + item_name_.size();
  for (;;) {
    const std::string_view text = std::string_view{buffer_}.substr(0, scanned_ + reach);
    const std::size_t next =
        find_section(text.substr(0, find_item_tag(text, scanned_, item_name_)), scanned_);
    if (next < text.size()) {
      scanned_ = next;
      return true;
    }
    // The last bytes may be the start of a tag.
    scanned_ = text.size() - std::min(text.size() - scanned_, item_name_.size() + 2);
    if (text.size() == buffer_.size()) return false;
  }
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
  static constexpr ByteSet special{"\"'>"};
  const std::string_view text = buffer_;
  for (std::size_t at = std::max(searched_, scanned_); at < text.size(); ++at) {
    const char byte = text[at];
    if (!special.has(byte)) continue;
    if (quote_ != 0) {
      if (byte == quote_) quote_ = 0;
    } else if (byte != '>') {
      quote_ = byte;
    } else {
      const std::string_view tag = text.substr(scanned_, at + 1 - scanned_);
      scanned_ += tag.size();
      on_tag(tag);
      return true;
    }
  }
  searched_ = text.size();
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
    if (item_name_ != name) item_name_ = name;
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
  if (counts_lines_) lines_before_ -= count_lines(buffer_);
  scanned_ = searched_ = buffer_.size();
  buffer_ += beyond;
}

void ItemSplitter::hand_over() {
  Window window{std::move(buffer_), lines_before_};
  if (counts_lines_) lines_before_ += count_lines(window.text);
  on_window_(window);
  buffer_ = std::move(window.text.erase());
}

void ItemSplitter::check_size(std::size_t end) const {
  if (end - last_item_end_ <= sizes_.largest_item) return;
  throw Malformed{over_limit("an item is", "max-item-size", sizes_.largest_item), last_item_end_};
}

}  // namespace ifmap_v1::protocol
