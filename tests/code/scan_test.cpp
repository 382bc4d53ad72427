#include "code/instruction_set.h"
#include "support/fixture.h"

#include <llvm/ADT/STLExtras.h>

#include <random>

namespace catscan::test {
namespace {

constexpr std::uint64_t kStart = 0x10000;

constexpr std::uint32_t kNop = 0xD503201F;
constexpr std::uint32_t kReturn = 0xD65F03C0;
constexpr std::uint32_t kBranchIfEqual = 0x54000060;   // b.eq, three instructions on
constexpr std::uint32_t kNextPageToX8 = 0xB0000008;    // adrp x8, the next page
constexpr std::uint32_t kAdd16ToX8 = 0x91004108;       // add x8, x8, #16
constexpr std::uint32_t kLoadX1FromX8 = 0xF9400101;    // ldr x1, [x8]
constexpr std::uint32_t kLoadX1FromX8At8 = 0xF9400501; // ldr x1, [x8, #8]

std::string_view bytesOf(const std::vector<std::uint32_t>& words) {
    return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
}

std::vector<std::uint32_t> targetsOf(const std::vector<std::uint32_t>& words) {
    std::vector<ShortReference> found;
    kArm64.scan(bytesOf(words), kStart, {kStart, 2 * kStart}, found);
    std::ranges::sort(found, {}, &ShortReference::offset);
    const auto targets = found | std::views::transform(&ShortReference::to);
    return {targets.begin(), targets.end()};
}

TEST(Arm64Scan, APageIsForgottenOnceItsRegisterIsOverwritten) {
    EXPECT_THAT(targetsOf({kNextPageToX8, kAdd16ToX8, kLoadX1FromX8}), ElementsAre(0x11010));
}

TEST(Arm64Scan, TheOtherPathOfABranchStillHasThePage) {
    EXPECT_THAT(targetsOf({kNextPageToX8, kBranchIfEqual, kAdd16ToX8, kReturn, kLoadX1FromX8At8}),
                ElementsAre(0x11010, 0x11008));
}

TEST(Arm64Scan, APageLastsFromOneBlockToTheNext) {
    std::vector<std::uint32_t> words(3000, kNop);
    words.front() = kNextPageToX8;
    words.back() = kLoadX1FromX8At8;
    EXPECT_THAT(targetsOf(words), ElementsAre(0x11008));
}

TEST(Arm64Decoding, WhatCapstonesVersionsNameDifferentlyIsKnown) {
    const std::vector<std::uint32_t> words{
        0x71000529, // subs w9, w9, #1
        0x31000529, // adds w9, w9, #1
        0x72000108, // ands w8, w8, #1
        0x6A29015F, // bics wzr, w10, w9
        0x4EA01C01, // mov v1.16b, v0.16b
    };
    std::vector<Step> steps;
    kArm64.decode(bytesOf(words), kStart, steps);
    ASSERT_GE(steps.size(), words.size());
    for (const Step& step : steps)
        EXPECT_NE(step.a.kind, Operand::Kind::Unknown) << std::hex << words[(step.address - kStart) / 4];
}

TEST(Arm64Decoding, AWordMeansTheSameWhereverAndWheneverItIsMet) {
    // There are enough to fill the table of translations several times.
    std::mt19937 random(1);
    std::vector<std::uint32_t> words(40'000);
    std::ranges::generate(words, [&] { return static_cast<std::uint32_t>(random()); });
    constexpr std::uint64_t kDistance = 0x5000;
    std::vector<Step> first;
    std::vector<Step> second;
    kArm64.decode(bytesOf(words), kStart, first);
    kArm64.decode(bytesOf(words), kStart + kDistance, second);
    ASSERT_EQ(first.size(), second.size());
    for (auto [moved, step] : llvm::zip(first, second)) {
        if (moved.a.kind == Operand::Kind::Address || moved.a.kind == Operand::Kind::Page)
            moved.a.value += kDistance;
        ASSERT_TRUE(moved.op == step.op && moved.a == step.a && moved.b == step.b &&
                    moved.address + kDistance == step.address)
            << std::hex << words[(moved.address - kStart) / 4];
    }
}

} // namespace
} // namespace catscan::test
