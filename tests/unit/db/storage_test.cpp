#include <random>
#include <set>

#include <gtest/gtest.h>

#include "db/src/cow/tree.hpp"
#include "db/src/store/packed.hpp"

namespace ifmap_v1::test {
namespace {

using Numbers = db::Tree<unsigned>;

auto order_for(unsigned sought) {
  return [sought](unsigned entry) { return entry <=> sought; };
}

std::vector<unsigned> from(const Numbers& tree, unsigned first) {
  std::vector<unsigned> found;
  tree.scan(order_for(first), [&](unsigned entry) {
    found.push_back(entry);
    return true;
  });
  return found;
}

TEST(Tree, EqualsASetAsItGrowsAndShrinksAndLeavesOlderCopiesAlone) {
  constexpr unsigned range = 8000;  // Enough for three levels.
  std::mt19937 random{1};
  Numbers tree;
  std::set<unsigned> expected;
  std::vector<std::pair<Numbers, std::vector<unsigned>>> copies;
  std::vector<db::Block*> retired;
  for (db::Epoch epoch = 1; epoch <= 40; ++epoch) {
    db::Heap heap{epoch};
    const bool is_growing = epoch <= 10;
    for (int step = 0; step < 1500; ++step) {
      const auto number = static_cast<unsigned>(random() % range);
      ASSERT_EQ(tree.find(order_for(number)) != nullptr, expected.contains(number));
      if (is_growing != (step % 50 == 0)) {
        if (expected.insert(number).second) tree.insert(heap, order_for(number), [&] { return number; });
      } else if (expected.erase(number) > 0) {
        tree.erase(heap, order_for(number));
      }
    }
    EXPECT_EQ(from(tree, range / 2), std::vector(expected.lower_bound(range / 2), expected.end()));
    copies.emplace_back(tree, std::vector(expected.begin(), expected.end()));
    std::ranges::copy(heap.take_retired(), std::back_inserter(retired));
  }
  for (const auto& [copy, entries] : copies) EXPECT_EQ(from(copy, 0), entries);

  std::ranges::for_each(retired, db::free_block);
  db::Heap owner_of_all{0};
  for (const unsigned number : expected) tree.erase(owner_of_all, order_for(number));
  EXPECT_TRUE(tree.empty());
}

TEST(PackedValue, ComesBackWholeFromItsMarkupAndTexts) {
  db::Parts parts;
  for (const std::string_view packed :
       {"<first>1</first><second>23</second>", "text <first/><second/> and &lt;more&gt;",
        "<first><second/></first>", " key=\"a&gt;b\"\1<first key=\"c\">d > e</first>"}) {
    ASSERT_TRUE(db::take_apart(packed, parts)) << packed;
    std::string joined;
    db::append_joined(joined, parts.markup, parts.texts);
    EXPECT_EQ(joined, packed);
    EXPECT_TRUE(db::equals_joined(packed, parts.markup, parts.texts));
    EXPECT_FALSE(db::equals_joined(joined + "x", parts.markup, parts.texts));
    EXPECT_FALSE(db::equals_joined(packed.substr(0, packed.size() - 1), parts.markup, parts.texts));
  }
}

TEST(PackedValue, ValuesOfOneKindShareTheirMarkup) {
  db::Parts one;
  db::Parts other;
  ASSERT_TRUE(db::take_apart("<first>1</first><second>23</second>", one));
  ASSERT_TRUE(db::take_apart("<first>12</first><second>3</second>", other));
  EXPECT_EQ(one.markup, other.markup);
  EXPECT_NE(one.texts, other.texts);
  EXPECT_FALSE(db::take_apart("a long value that has no tags at all", one));
  // An application can put any bytes into a Value.
  EXPECT_FALSE(db::take_apart("<first>\2</first><second>23</second>", one));
}

}  // namespace
}  // namespace ifmap_v1::test
