#include <gtest/gtest.h>

#include "ifmap/mock/generator.hpp"
#include "tests/support/snapshots.hpp"

namespace ifmap_v1::test {
namespace {

std::string diff_of(const Snapshot& a, const Snapshot& b, DiffFormat format = DiffFormat::text) {
  std::ostringstream text;
  write_diff(text, a, b, format);
  return std::move(text).str();
}

std::string diff_of(const Items& a, const Items& b, DiffFormat format = DiffFormat::text) {
  return diff_of(snapshot_of(a), snapshot_of(b), format);
}

TEST(Diff, ShowsWhatCameWentAndChanged) {
  EXPECT_EQ(diff_of({property("t:old", "p", "1"), link("t:a", "t:b", "tie", "x"), link("t:a", "t:b", "gone"),
                     id_perms("t:a", {1, 2})},
                    {property("t:new", "p", "2"), link("t:b", "t:a", "tie", "y"), id_perms("t:a", {1, 3}),
                     property("t:b", "flag")}),
            "~ t:a  (replaced)\n    id-perms/uuid/uuid-lslong: 2 -> 3\n"
            "~ t:b\n    flag: (none) -> (empty)\n"
            "+ t:new\n    p: 2\n"
            "- t:old\n    p: 1\n"
            "- t:a -- t:b  (gone)\n"
            "~ t:a -- t:b  (tie)\n    data: x -> y\n");
}

TEST(Diff, ARulePutIntoAListIsOneDifference) {
  const auto acl = [](const std::string& rules) {
    return Items{with_xml("t:n", "<acl>" + rules + "</acl>")};
  };
  EXPECT_EQ(diff_of(acl("<r><p>1</p></r><r><p>3</p></r>"),
                    acl("<r><p>1</p></r><r><p>2</p><q>a b</q></r><r><p>3</p></r>")),
            "~ t:n\n    acl/r[1]: (none) -> p=2 q=\"a b\"\n");
  EXPECT_EQ(diff_of(acl("<r>1</r>"), acl("<r>1</r><r>2</r>")), "~ t:n\n    acl/r[1]: (none) -> 2\n");
  EXPECT_EQ(diff_of(acl("<r>1</r><r>2</r>"), acl("<r>2</r><r>1</r>")),
            "~ t:n\n    acl/r[0]: 1 -> 2\n    acl/r[1]: 2 -> 1\n");
}

TEST(Diff, ValuesOfABagOnlyComeAndGo) {
  const auto tag = [](const std::string& text) { return in_bag(property("t:n", "tag", text)); };
  EXPECT_EQ(diff_of({tag("a"), tag("b"), tag("b")}, {tag("b"), tag("c"), tag("a")}),
            "~ t:n\n    tag: b -> (none)\n    tag: (none) -> c\n");
}

TEST(Diff, AsJsonGivesEachFieldBeforeAndAfter) {
  EXPECT_EQ(diff_of({with_xml("t:n", "<p><a>1</a><b/></p>")}, {with_xml("t:n", "<p><a>2</a></p>")},
                    DiffFormat::json),
            "{\"changes\":[\n"
            R"({"event":"changed","node":{"type":"t","name":"n","properties":{"p":{"a":"2"}}},)"
            R"("fields":[{"path":"p/a","before":"1","after":"2"},{"path":"p/b","before":null}]})"
            "\n],\"added\":0,\"changed\":1,\"deleted\":0}\n");
  EXPECT_EQ(diff_of(Items{}, Items{}, DiffFormat::json),
            "{\"changes\":[],\"added\":0,\"changed\":0,\"deleted\":0}\n");
}

TEST(Diff, WithAJsonSideComparesOnlyWhatJsonShows) {
  const auto in = [](const std::string& space) {
    Items items = mock::generate(200);
    items.push_back(
        with_xml("t:n", "<m:p xmlns:m='urn:" + space + "'><m:a>1</m:a><b m:u='2' xml:lang='en'/></m:p>"));
    for (const std::string& each : {space, std::string{"third"}})
      items.push_back({parse_node("t:n"), parse_node("t:m"), {"tie", each}});
    return items;
  };
  EXPECT_NE(diff_of(in("one"), in("two")).find("urn:two"), std::string::npos);
  const Snapshot json = read_back(as_text(Format::json, in("one"))).value();
  EXPECT_EQ(diff_of(json, snapshot_of(in("two"))), "");

  Items edited = in("two");
  edited.push_back(property("t:n", "extra", "1"));
  EXPECT_EQ(diff_of(snapshot_of(edited), json), "~ t:n\n    extra: 1 -> (none)\n");
}

}  // namespace
}  // namespace ifmap_v1::test
