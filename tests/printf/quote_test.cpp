#include "clprintf2vk/quote.h"

#include <gtest/gtest.h>

namespace clprintf2vk {
namespace {

TEST(QuoteTest, EscapesWhatATerminalCannotShow) {
  EXPECT_EQ(Quoted("a\\\"\n\xC3\xA9\xFF"), "'a\\\"\\x0a\xC3\xA9\\xff'");
  EXPECT_EQ(QuotedAsLiteral("a\\\"\n\xC3\xA9\xFF"), "\"a\\\\\\\"\\n\xC3\xA9\\xff\"");
}

TEST(QuoteTest, CutsBetweenCharacters) {
  const std::string start(59, 'a');
  EXPECT_EQ(Quoted(start + "\xC3\xA9z"), "'" + start + "\xC3\xA9...'");
}

}  // namespace
}  // namespace clprintf2vk
