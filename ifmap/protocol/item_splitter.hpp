#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace ifmap_v1::protocol {

struct Window {
  std::string text;
  std::size_t lines_before = 0;

  /// The line of the reply that an offset in the text lies on.
  [[nodiscard]] std::size_t line_at(std::size_t offset) const;
};

/// Cuts a reply of any size into small, complete XML documents, as its bytes arrive.
///
/// A window ends after a whole `resultItem`. The elements that are open there are closed, and opened again at
/// the start of the next window, so each window is a reply in its own right. Where the windows end depends
/// only on the text, not on how it was delivered. Checking the XML is left to the parser that gets them.
class ItemSplitter {
 public:
  /// Small enough for the text and its DOM to stay in cache.
  static constexpr std::size_t usual_size = std::size_t{64} * 1024;

  struct Sizes {
    std::size_t window;
    std::size_t largest_item;
  };

  /// `on_window` may keep the text, and leave another string in its place.
  /// Without `counts_lines`, which takes time, line numbers are not to be used.
  ItemSplitter(std::function<void(Window&)> on_window, Sizes sizes, bool counts_lines);

  /// Both throw Malformed.
  void feed(std::string_view bytes);
  void finish();

  /// The line of the reply that the offset of such a Malformed lies on.
  [[nodiscard]] std::size_t line_at(std::size_t offset) const;

 private:
  [[nodiscard]] std::string_view unscanned() const { return std::string_view{buffer_}.substr(scanned_); }

  // Each returns false if it needs more bytes.
  bool scan_next();
  bool skip_to_markup();
  bool skip_within_item();
  bool scan_section();
  bool scan_tag();

  void on_tag(std::string_view tag);
  void on_item_end();
  void cut();
  void hand_over();
  void check_size(std::size_t end) const;

  std::function<void(Window&)> on_window_;
  Sizes sizes_;
  bool counts_lines_;

  std::string buffer_;        ///< The current window, and what has arrived beyond it.
  std::size_t scanned_ = 0;   ///< Never inside a tag or a section.
  std::size_t searched_ = 0;  ///< How far the end of the markup at `scanned_` has been looked for.
  char quote_ = 0;            ///< The quote that is open at `searched_`.
  std::size_t last_item_end_ = 0;
  std::size_t lines_before_ = 0;

  std::vector<std::string> open_tags_;  ///< Outside items.
  std::string item_name_;               ///< `resultItem`, with its prefix if it has one.
  std::size_t item_depth_ = 0;          ///< Metadata may itself hold elements of that name.
  bool root_seen_ = false;
};

}  // namespace ifmap_v1::protocol
