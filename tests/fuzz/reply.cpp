// A reply reads the same however it is delivered and cut, and what was read can be written and read again.

#include "ifmap/protocol/metadata.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/replies.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace ifmap_v1;
  using fuzz::check;
  const std::string_view text = fuzz::as_text(bytes, size);
  const test::Read whole = test::read_reply(text);
  const test::Read pieces = test::read_reply(text, 1 + (size % 61), {.window = 600});
  if (!whole.reply) {
    fuzz::check_is_harmless(whole.reply.error().cause == Cause::refused ? whole.reply.error().code
                                                                        : whole.reply.error().message);
    check(!pieces.reply, "cutting hides no fault");
    return 0;
  }
  if (pieces.reply) check(pieces.entries == whole.entries, "cutting changes no entry");

  std::string again;
  for (const Entry& entry : whole.entries) {
    protocol::append_item(again.append("<resultItem>"), entry.item);
    again += "</resultItem>";
  }
  const test::Read back = test::read_reply(test::envelope("<searchResult>" + again + "</searchResult>"));
  check(back.reply && std::ranges::equal(back.entries, whole.entries, {}, &Entry::item, &Entry::item),
        "items survive being written");
  return 0;
}
