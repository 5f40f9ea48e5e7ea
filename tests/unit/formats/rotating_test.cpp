#include "base/rotating.hpp"

#include <thread>

#include <gtest/gtest.h>
#include <sys/stat.h>

#include "base/secret.hpp"
#include "tests/support/scratch.hpp"

namespace ifmap_v1::test {
namespace {

class RotatingSecret : public testing::Test {
 protected:
  void write(std::string_view text) const { std::ignore = scratch.file("secret", text); }
  [[nodiscard]] std::string news() const { return secret.check().value_or(FileNews{}).text; }

  Scratch scratch;
  std::filesystem::path file = scratch.file("secret", "one\n");
  Rotating<std::string> secret = rotating_secret("", file);
};

TEST_F(RotatingSecret, SeesAWriteThatChangesNeitherSizeNorTime) {
  EXPECT_EQ(news(), "");
  const std::filesystem::file_time_type time = std::filesystem::last_write_time(file);
  write("two\n");
  std::filesystem::last_write_time(file, time);
  EXPECT_EQ(secret.current(), "two");
  EXPECT_EQ(news(), "has read " + file.string() + " again");
  EXPECT_EQ(news(), "");
}

TEST_F(RotatingSecret, KeepsTheLastGoodOneAndSaysSoOnce) {
  write("");
  EXPECT_EQ(secret.current(), "one");
  EXPECT_EQ(news(), "the first line of " + file.string() + " is empty; what was read before stays in use");
  EXPECT_EQ(news(), "");

  std::filesystem::remove(file);
  EXPECT_EQ(secret.current(), "one");
  EXPECT_TRUE(news().starts_with("cannot find the file"));

  write("one\n");
  EXPECT_EQ(news(), "has read " + file.string() + " again");
}

// As Kubernetes and certbot replace a file.
TEST_F(RotatingSecret, FollowsALinkThatIsPointedElsewhere) {
  const std::filesystem::path link = scratch.path() / "link";
  std::filesystem::create_symlink(file, link);
  const Rotating<std::string> linked = rotating_secret("", link);
  std::filesystem::remove(link);
  std::filesystem::create_symlink(scratch.file("newer", "two"), link);
  EXPECT_EQ(linked.current(), "two");
}

TEST_F(RotatingSecret, ReadsAPipeOnce) {
  const std::filesystem::path pipe = scratch.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), S_IRUSR | S_IWUSR), 0);
  const std::jthread writer{[&] { std::ofstream{pipe} << "piped\n"; }};
  const Rotating<std::string> piped = rotating_secret("", pipe);
  EXPECT_EQ(piped.current(), "piped");
  EXPECT_FALSE(piped.check());
}

TEST_F(RotatingSecret, AFileThatIsUnusableAtTheStartIsAnError) {
  EXPECT_THROW(rotating_secret("", scratch.path() / "missing"), std::invalid_argument);
  EXPECT_THROW(rotating_secret("", scratch.file("empty", "\n")), std::invalid_argument);
}

}  // namespace
}  // namespace ifmap_v1::test
