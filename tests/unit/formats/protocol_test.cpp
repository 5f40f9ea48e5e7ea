#include <sstream>

#include <gtest/gtest.h>

#include "ifmap/mock/generator.hpp"
#include "ifmap/output.hpp"
#include "ifmap/protocol/identifier.hpp"
#include "ifmap/protocol/marker_item.hpp"
#include "ifmap/protocol/requests.hpp"
#include "ifmap/protocol/timestamp.hpp"
#include "ifmap/protocol/xml.hpp"
#include "tests/support/items.hpp"
#include "tests/support/replies.hpp"
#include "tests/support/snapshots.hpp"

namespace ifmap_v1::test {
namespace {

using namespace std::chrono_literals;

std::string item_with(const std::string& metadata) {
  return "<resultItem><identity name='contrail:n:a' type='other' "
         "other-type-definition='extended'/><metadata>" +
         metadata + "</metadata></resultItem>";
}

std::string update_of(const std::string& items) {
  return envelope("<pollResult><updateResult name='root'>" + items + "</updateResult></pollResult>");
}

std::string awkward_reply() {
  return "\xEF\xBB\xBF<?xml version='1.0'?><!-- <resultItem> -->\n" +
         envelope("<pollResult xmlns:x='urn:x'><searchResult name='a>b'>" +
                  item_with("<x:a k='/> \"'><![CDATA[</resultItem>&]]><!-- </resultItem> & --></x:a>") +
                  item_with("<x:b><resultItem><resultItem/></resultItem><?pi </resultItem>?>é网😀</x:b>") +
                  "</searchResult><updateResult/><deleteResult xmlns:x='urn:y'>" + item_with("<x:c/><x:d/>") +
                  "</deleteResult></pollResult>") +
         "<!-- end -->\n";
}

TEST(ReplyReader, TheResultDoesNotDependOnWhereTheBytesOrTheWindowsAreCut) {
  const std::string text = awkward_reply();
  const Read whole = read_reply(text);
  ASSERT_TRUE(whole.reply) << whole.reply.error().message;
  ASSERT_EQ(whole.entries.size(), 4U);
  EXPECT_EQ(whole.entries[0].item.metadata.value.text(), "</resultItem>&");
  EXPECT_EQ(whole.entries[1].item.metadata.value.content, "<resultItem><resultItem/></resultItem>é网😀");
  EXPECT_EQ(whole.entries[3].item.metadata.xml_namespace, "urn:y");
  EXPECT_EQ(whole.entries[3].kind, EntryKind::deleted);

  for (const std::size_t window : {1U, 600U, 100'000U}) {
    for (std::size_t piece = 1; piece < text.size(); ++piece) {
      const Read cut = read_reply(text, piece, {.window = window});
      ASSERT_TRUE(cut.reply && cut.reply->has_snapshot && cut.entries == whole.entries)
          << piece << " " << window;
    }
  }
}

TEST(ReplyReader, FindsTheEndOfALongItemThatIsFullOfTheBytesItSearchesFor) {
  std::string decoys;
  while (decoys.size() < 1900) decoys += "I! resultItem? /resultItem ";
  // The splitter looks some 2,000 bytes ahead, so each kind of markup comes to lie across that edge.
  for (std::string padding = decoys; padding.size() < 2100; padding += 'I') {
    for (const char* markup : {"", "<!-- </resultItem> -->", "<resultItem></resultItem>", "<resultItems/>"}) {
      const std::string item = item_with("<contrail:a>" + padding + markup + "</contrail:a>");
      const Read read = read_reply(update_of(item + item), std::string_view::npos, {.window = 1});
      ASSERT_TRUE(read.reply && read.entries.size() == 2) << padding.size() << markup;
    }
  }
}

TEST(ReplyReader, EveryPrefixOfAReplyIsAnError) {
  const std::string text = update_of(item_with("<contrail:a/>") + item_with("<contrail:b/>"));
  for (std::size_t length = 0; length < text.size(); ++length) {
    ASSERT_FALSE(read_reply(text.substr(0, length), 7, {.window = 1}).reply) << length;
  }
}

TEST(ReplyReader, ReportsEntriesBeforeTheReplyHasEnded) {
  const std::string text = update_of(item_with("<contrail:a/>") + item_with("<contrail:b/>"));
  EXPECT_EQ(read_reply(text.substr(0, text.find("<contrail:b")), 7, {.window = 1}).entries.size(), 1U);
}

TEST(ReplyReader, NamesWhatIsWrongWithABadReply) {
  const auto value = [](const std::string& content) {
    return update_of(item_with("<contrail:a>" + content + "</contrail:a>"));
  };
  std::string deep;
  for (int level = 0; level < 300; ++level) deep.insert(0, "<d>").append("</d>");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"{\"json\": true}", "not XML"},
      {"<html><body>hello</body></html>", "found <html>"},
      {"<Envelope><Body><response><pollResult/></response></Body></Envelope>", "soap-envelope"},
      {"<!DOCTYPE a [<!ENTITY x 'y'>]>" + value("&x;"), "DOCTYPE"},
      {value("") + "junk", "after the end"},
      {value("") + value(""), "after the end"},
      {value("<b></c>"), "broken XML"},
      {value("\xFF"), "not UTF-8"},
      {value("\xED\xA0\x80"), "not UTF-8"},
      {value(std::string{"a\0b", 3}), "control character"},
      {value("a&#0;b"), "'&'"},
      {value("&nbsp;"), "'&'"},
      {value("<b k='1' k='2'/>"), "twice"},
      {value(deep), "max-nesting-depth (200)"},
      {update_of(item_with("<x:a/>")), "prefix 'x'"},
      {update_of(item_with("<contrail:a ifmap-cardinality='many'/>")), "cardinality"},
      {update_of("<resultItem><metadata/></resultItem>"), "one identifier or two"},
      {update_of("<resultItem><planet/></resultItem>"), "not an identifier"},
      {update_of("<resultItem><ip-address value='300.1.1.1'/></resultItem>"), "not a valid ip-address"},
      {envelope("<pollResult><surprise/></pollResult>"), "found <surprise>"},
      {envelope("<pollResult/><pollResult/>"), "found <pollResult>"},
  };
  for (const auto& [text, cause] : cases) {
    for (const std::size_t piece : {1U, 100'000U}) {
      const Read read = read_reply(text, piece);
      ASSERT_FALSE(read.reply) << cause;
      EXPECT_EQ(read.reply.error().cause, Cause::bad_reply);
      EXPECT_NE(read.reply.error().message.find(cause), std::string::npos) << read.reply.error().message;
    }
  }
}

TEST(ReplyReader, RefusesAnItemOverTheLimitButNotManySmallOnes) {
  std::string many;
  for (int count = 0; count < 100; ++count) many += item_with("<contrail:a/>");
  EXPECT_TRUE(read_reply(update_of(many), 100, {.largest_item = 1000}).reply);
  const Read large =
      read_reply(update_of(item_with("<contrail:a>" + std::string(1000, 'x'))), 100, {.largest_item = 1000});
  EXPECT_EQ(large.reply.error().message, "bad reply: an item is over the limit max-item-size (1000)");
}

TEST(EntryBatch, KeepsTheMemoryOfSmallValuesForReuseButNotThatOfLargeOnes) {
  const auto capacity_after = [](std::size_t size) {
    protocol::EntryBatch batch;
    batch.next().item.metadata.value.content.assign(size, 'x');
    batch.add(size);
    batch.deliver([](std::span<const Entry>) {});
    return batch.next().item.metadata.value.content.capacity();
  };
  EXPECT_GE(capacity_after(500), 500U);
  EXPECT_LT(capacity_after(100'000), 500U);
}

TEST(Metadata, PrefixesIndentationAndStampsAreNoPartOfAValue) {
  const db::Metadata plain =
      parse_metadata("<m:a xmlns:m='urn:m' x='1' y='2'><b>t&lt;</b><c/><m:d m:k='v'/></m:a>");
  EXPECT_EQ(plain.value.attributes, R"( x="1" y="2")");
  EXPECT_EQ(plain.value.content, R"(<b>t&lt;</b><c/><d xmlns="urn:m" xmlns:n1="urn:m" n1:k="v"/>)");
  EXPECT_TRUE(
      plain ==
      parse_metadata(
          "<a y='2' xmlns='urn:m' xmlns:z='urn:m' ifmap-publisher-id='p' x='1' "
          "ifmap-timestamp='2020-01-01T00:00:00Z' ifmap-cardinality='singleValue'>\r\n"
          "  <b xmlns=''>t<![CDATA[<]]></b> <!-- note -->\n  <c xmlns=''></c>\n  <d z:k='v'/>\n</a>"));
}

TEST(Metadata, WhiteSpaceThatIsTheValueIsKept) {
  EXPECT_EQ(parse_metadata("<contrail:a> </contrail:a>").value.text(), " ");
  EXPECT_EQ(parse_metadata("<contrail:a><b> x\t</b></contrail:a>").value.content, "<b> x\t</b>");
  EXPECT_EQ(contrail_metadata("a", " <&>\r\n").value.text(), " <&>\r\n");
}

TEST(Identifier, EachIsATypeAndANameAndCanBeWrittenBack) {
  const std::string extended = R"(" type="other" other-type-definition="extended"/>)";
  const std::vector<std::pair<std::string, db::NodeId>> cases{
      {R"(<identity name="contrail:route-target:target:1:2)" + extended, {"route-target", "target:1:2"}},
      {R"(<identity name="contrail:n:50% &lt;&amp;&quot;&#9;)" + extended, {"n", "50% <&\"\t"}},
      {R"(<identity name="contrail:device:x)" + extended, {"identity", "other:extended:contrail:device:x"}},
      {R"(<identity name="&lt;n xmlns=&quot;urn:x&quot;&gt;)" + extended,
       {"identity", "other:extended:<n xmlns=\"urn:x\">"}},
      {R"(<identity name="joe@example.org" type="email-address"/>)",
       {"identity", "email-address:joe@example.org"}},
      {R"(<identity name="a:b" type="other" other-type-definition="99:x"/>)",
       {"identity", "other:99~2x:a:b"}},
      {R"(<ip-address value="192.0.2.7" type="IPv4"/>)", {"ip-address", "192.0.2.7"}},
      {R"(<ip-address value="2001:db8:0:0:0:0:0:1" type="IPv6" administrative-domain="red"/>)",
       {"ip-address", "2001:db8:0:0:0:0:0:1%red"}},
      {R"(<mac-address value="aa:bb:cc:00:11:22"/>)", {"mac-address", "aa:bb:cc:00:11:22"}},
      {R"(<access-request name="ar%1"/>)", {"access-request", "ar%1%"}},
      {R"(<access-request name="ar" administrative-domain="~1%"/>)", {"access-request", "ar%~01~1"}},
      {"<device><name>switch &amp; co</name></device>", {"device", "switch & co"}},
      {"<device><aik-name>k</aik-name></device>", {"device", "k%aik-name"}},
  };
  for (const auto& [xml, expected] : cases) {
    pugi::xml_document document;
    db::NodeId node;
    const pugi::xml_node element = protocol::parse_xml(document, xml);
    protocol::read_identifier(element, element.name(), node);
    EXPECT_EQ(to_string(node), to_string(expected));
    EXPECT_TRUE(parse_node(to_string(node)) == expected);
    std::string written;
    protocol::append_identifier(written, node);
    EXPECT_EQ(written, xml);
  }
}

TEST(Identifier, WhatPeopleTypeBecomesWhatServersAccept) {
  EXPECT_EQ(parse_node("ip-address:2001:0DB8::7").name, "2001:db8:0:0:0:0:0:7");
  EXPECT_EQ(parse_node("mac-address:AA:BB:CC:00:11:22").name, "aa:bb:cc:00:11:22");
  EXPECT_TRUE(parse_node("contrail:config-root:root") == config_root());
  for (const char* bad :
       {"root", "root:", ":x", "a b:c", "ip-address:010.0.0.1", "mac-address:aa:bb", "identity:joe"}) {
    EXPECT_THROW(parse_node(bad), std::invalid_argument) << bad;
  }
}

TEST(Timestamp, CountsZonesAndBothKindsOfFraction) {
  const Timestamp noon = std::chrono::sys_days{2026y / 3 / 11} + 12h;
  EXPECT_TRUE(protocol::parse_timestamp("2026-03-11T05:00:00-07:00", "") == noon);
  EXPECT_TRUE(protocol::parse_timestamp("2026-03-11T17:30:00+05:30", "0.02") == noon + 20ms);
  EXPECT_TRUE(protocol::parse_timestamp("2026-03-11T12:00:00.5Z", "") == noon + 500ms);
  EXPECT_FALSE(protocol::parse_timestamp("2026-13-11T12:00:00Z", ""));
  EXPECT_FALSE(protocol::parse_timestamp("yesterday", ""));
}

Items awkward_items() {
  Items items = mock::generate(500);
  items.push_back(property("n:<é> \"&\"\t\n", "text", " ]]>\r\n"));
  items.push_back(in_bag(link("ip-address:192.0.2.7", "device:d", "bag", "x")));
  items.push_back(items.back());
  items.push_back(
      {config_root(), {}, parse_metadata("<a xmlns='urn:a' xmlns:b='urn:b' b:k='1'><c/><b:d/></a>")});
  items.push_back({config_root(), {}, parse_metadata("<unqualified/>")});
  return items;
}

TEST(Dump, XmlIsLosslessAndDoesNotDependOnTheOrderOfArrival) {
  Items items = awkward_items();
  const std::string xml = as_text(Format::xml, items);
  const Scratch scratch;
  const Snapshot back = read_files({scratch.file("dump.xml", xml)}).value();
  EXPECT_EQ(contents(back.graph), sorted(items));
  EXPECT_TRUE(back.complete && back.marker == (Marker{"prod", 7}));
  std::ranges::reverse(items);
  EXPECT_EQ(as_text(Format::xml, items), xml);
}

TEST(Requests, TheMarkerIsReadWithoutAFilterWhichStockIrondWouldInvert) {
  const std::string xml = protocol::search(protocol::marker_query(config_root())).to_xml("id");
  EXPECT_EQ(xml.find("result-filter"), std::string::npos);
}

TEST(Dump, AFileReadsTheSameHoweverItWasSaved) {
  const std::string clean = update_of("\n" + item_with("<contrail:a k='&quot;'>x&amp;\ny</contrail:a>"));
  std::string crlf;
  std::string utf16 = "\xFF\xFE";
  for (const char character : clean) {
    crlf += character == '\n' ? "\r\n" : std::string{character};
    utf16 += {character, '\0'};
  }
  const std::size_t start = clean.find("<pollResult>");
  const std::string cut_out = clean.substr(start, clean.find("</i:response>") - start);
  const Scratch scratch;
  const Items expected = contents(read_files({scratch.file("f", clean)}).value().graph);
  ASSERT_EQ(expected.size(), 1U);
  for (const std::string& saved :
       {crlf, utf16, cut_out, "\xEF\xBB\xBF" + clean, "\n<?xml version='1.0'?>\n" + clean + "\n\n"}) {
    EXPECT_EQ(contents(read_files({scratch.file("f", saved)}).value().graph), expected);
  }
}

TEST(Dump, AnErrorNamesTheLineAlsoBeyondTheFirstWindow) {
  std::string xml = as_text(Format::xml, mock::generate(1000));
  const std::size_t place = xml.rfind("<contrail:");
  xml.insert(place, "\xFF");
  const std::string line = std::to_string(std::ranges::count(xml.substr(0, place), '\n') + 1);
  const Scratch scratch;
  const std::filesystem::path file = scratch.file("dump.xml", xml);
  EXPECT_EQ(read_files({file}).error().message,
            "cannot read " + file.string() + ": line " + line + ": the text is not UTF-8");
}

TEST(Dump, JsonHasStringsObjectsArraysAttributesAndNulls) {
  const Items items{{{"n", "a\"\n"},
                     {},
                     parse_metadata("<contrail:p k='v'><x>1</x><x>2</x><e/><t u='s'>5</t></contrail:p>")},
                    in_bag(property("n:b", "tag", "y")),
                    in_bag(property("n:b", "tag", "<x>")),
                    link("n:b", "m:c", "l")};
  EXPECT_EQ(as_text(Format::json, items),
            R"({"server":null,"complete":true,"marker":{"database":"prod","generation":7},
"nodes":[
{"type":"m","name":"c","properties":{}},
{"type":"n","name":"a\"\n","properties":{"p":{"@k":"v","x":["1","2"],"e":null,"t":{"@u":"s","#text":"5"}}}},
{"type":"n","name":"b","properties":{"tag":["<x>","y"]}}
],
"links":[
{"type":"l","data":null,"ends":[{"type":"m","name":"c"},{"type":"n","name":"b"}]}
]}
)");
}

}  // namespace
}  // namespace ifmap_v1::test
