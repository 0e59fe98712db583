// These tests cover the parsing of times, amounts and counts.
#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

TEST(Quantity, TimesAreSecondsOrCarryAUnit) {
  EXPECT_EQ(parse_time("90"), 90 * kSecond);
  EXPECT_EQ(parse_time("0.000001"), 1);
  EXPECT_EQ(parse_time("15m"), 900 * kSecond);
  EXPECT_EQ(parse_time("1.5h"), 5400 * kSecond);
  EXPECT_EQ(parse_time("250ms"), 250'000);
  EXPECT_EQ(parse_time("1700000000.000001"), (1'700'000'000 * kSecond) + 1);
}

TEST(Quantity, CpuIsExactInMilliCoresAndRoundsExcessPrecisionUp) {
  for (std::int64_t milli = 0; milli < 20'000; ++milli) ASSERT_EQ(parse_cpu(format_milli(milli)), milli);
  EXPECT_EQ(parse_cpu("500m"), 500);
  EXPECT_EQ(parse_cpu("0.0001"), 1);
  EXPECT_EQ(parse_cpu("1E3"), 1000 * kCore);
}

TEST(Quantity, MemoryFollowsKubernetes) {
  EXPECT_EQ(parse_memory("2Gi"), 2 * kGibibyte);
  EXPECT_EQ(parse_memory("1.5G"), 1'500'000'000);
  EXPECT_EQ(parse_memory("129e6"), 129'000'000);
  EXPECT_EQ(parse_memory("512Ki"), 524'288);
  EXPECT_EQ(parse_memory("0"), 0);
  for (const std::int64_t bytes : {std::int64_t{1}, kMebibyte - 1, kMebibyte + 1, 3 * kGibibyte}) {
    EXPECT_EQ(parse_memory(format_memory(bytes)), bytes);
  }
}

TEST(Quantity, MemoryWithoutItsUnitIsRefused) {
  for (const char* text : {"512", "0.5", "512m"}) {
    EXPECT_THAT(input_error([&] { parse_memory(text); }),
                AllOf(HasSubstr(text), HasSubstr("unit is missing")));
  }
}

TEST(Quantity, AGpuDemandIsAFractionOrWholeDevices) {
  EXPECT_EQ(parse_gpu("0.25"), 250);
  EXPECT_EQ(parse_gpu("4"), 4000);
  EXPECT_THAT(input_error([] { parse_gpu("1.5"); }), HasSubstr("mixes whole and partial"));
}

TEST(Quantity, EveryParserRefusesWhatIsNoAmountAndSaysWhatToWrite) {
  for (const auto parser : {parse_time, parse_cpu, parse_memory, parse_gpu}) {
    for (const char* text : {"-1", "nan", "inf", "1e999", "1e30", "abc", "5 parsecs", "1,5", "0x10", ""}) {
      EXPECT_THAT(input_error([&] { parser(text); }), AllOf(HasSubstr(text), HasSubstr("; write ")));
    }
  }
}

TEST(Quantity, CountsAreWholeAndInRange) {
  EXPECT_EQ(parse_count("371.0", 1, 1000), 371);
  for (const char* text : {"0", "1001", "2.5", "nan", "-3", "7x"}) {
    EXPECT_THAT(input_error([&] { parse_count(text, 1, 1000); }), HasSubstr("from 1 to 1,000"));
  }
}

}  // namespace
}  // namespace fedsched
