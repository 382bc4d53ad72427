// The parts of the interpreter that need no file: values, flags, states and the flow of a function.
#include "launch/state.h"
#include "support/fixture.h"

#include <map>
#include <random>

namespace catscan::test {
namespace {

using Kind = Value::Kind;
using Op = Step::Op;

const Value kSelector = Value::of(Kind::Selector, 7);

TEST(Values, PathsKeepOnlyWhatTheyAgreeOn) {
    EXPECT_EQ(join(kSelector, kSelector), kSelector);
    EXPECT_EQ(join(kSelector, Value::of(0)), kSelector.orNull());
    EXPECT_EQ(join(Value::of(0), kSelector.orNull()), kSelector.orNull());
    EXPECT_EQ(join(kSelector, Value::of(Kind::Selector, 8)), Value::unknown());
    EXPECT_EQ(join(Value::of(1), Value::unknown(Value::FromArgument)), Value::unknown(Value::FromArgument));
}

TEST(Values, PartOfAReferenceIsUnknown) {
    EXPECT_EQ(truncate(kSelector, 8, false, 8), kSelector);
    EXPECT_EQ(truncate(kSelector, 4, false, 8), Value::unknown());
    EXPECT_EQ(truncate(kSelector, 4, false, 4), kSelector);
    EXPECT_EQ(truncate(Value::of(0x1FF), 1, true, 8), Value::of(UINT64_MAX));
}

TEST(Values, PointersMoveWithinTheirSpace) {
    EXPECT_EQ(compute(Op::Add, Value::of(8), Value::pointer(2, 16), 8, false), Value::pointer(2, 24));
    EXPECT_EQ(compute(Op::Subtract, Value::pointer(2, 24), Value::pointer(2, 16), 8, false), Value::of(8));
    EXPECT_EQ(compute(Op::Subtract, Value::pointer(3, 24), Value::pointer(2, 16), 8, false), Value::unknown());
    EXPECT_EQ(compute(Op::And, Value::unknown(), Value::of(0), 8, false), Value::of(0));
}

TEST(Values, ComparisonsAgreeWithTheProcessors) {
    std::mt19937 random(17); // NOLINT(cert-msc51-cpp)
    for (int round = 0; round < 1000; ++round) {
        const auto a = static_cast<std::uint32_t>(random());
        const auto b = round % 4 == 0 ? a : static_cast<std::uint32_t>(random());
        const Flags flags{Value::of(a), Value::of(b), 4};
        EXPECT_EQ(flags.hold(Condition::NotEqual), a != b);
        EXPECT_EQ(flags.hold(Condition::BelowOrEqual), a <= b);
        EXPECT_EQ(flags.hold(Condition::Less), static_cast<std::int32_t>(a) < static_cast<std::int32_t>(b));
    }
}

TEST(Values, WhatMayBeNullDecidesNothing) {
    EXPECT_EQ((Flags{kSelector, Value::of(0)}.hold(Condition::Equal)), false);
    EXPECT_EQ((Flags{kSelector.orNull(), Value::of(0)}.hold(Condition::Equal)), std::nullopt);
    const Value another = Value::of(Kind::Selector, 8);
    EXPECT_EQ((Flags{kSelector.orNull(), kSelector}.hold(Condition::Equal)), std::nullopt);
    EXPECT_EQ((Flags{kSelector.orNull(), another.orNull()}.hold(Condition::Equal)), std::nullopt);
    EXPECT_EQ((Flags{kSelector.orNull(), another}.hold(Condition::Equal)), false);
    State state;
    state.registers[3] = kSelector.orNull();
    state.stack.set(16, kSelector.orNull());
    state.assume(kSelector.orNull(), false);
    EXPECT_EQ(state.registers[3], kSelector);
    EXPECT_EQ(*state.stack.find(16), kSelector);
}

TEST(States, ACopyIsNotChangedWithItsOriginal) {
    Cells original;
    original.set(1, Value::of(1));
    const Cells copy = original;
    original.set(1, Value::of(2));
    EXPECT_EQ(*copy.find(1), Value::of(1));
}

TEST(States, CellsAgreeWithAMap) {
    using Model = std::map<std::uint64_t, Value>;
    std::mt19937 random(1);
    std::array<std::pair<Cells, Model>, 3> paths;
    for (int turn = 0; turn < 5000; ++turn) {
        auto& [cells, model] = paths[random() % 3];
        const auto other = paths[random() % 3];
        const std::uint64_t key = random() % 40;
        const Value value = random() % 4 == 0 ? Value::unknown() : Value::of(random() % 2);
        if (const auto choice = random() % 20; choice == 0) {
            std::tie(cells, model) = other;
        } else if (choice == 1) {
            cells.eraseAbove(key);
            model.erase(model.upper_bound(key), model.end());
        } else if (choice == 2) {
            cells.joinOrForget(other.first);
            std::erase_if(model, [&](const auto& cell) { return std::ranges::count(other.second, cell) == 0; });
        } else {
            cells.setOrForget(key, value);
            model[key] = value;
            std::erase_if(model, [](const auto& cell) { return cell.second == Value::unknown(); });
        }
        for (const auto& [each, expected] : paths)
            ASSERT_TRUE(std::ranges::equal(each.all(), expected, [](const Cells::Cell& cell, const auto& entry) {
                return cell.key == entry.first && cell.value == entry.second;
            })) << turn;
    }
}

TEST(States, AChangeOnOnePathIsConditional) {
    const MethodChange both{.slot = 1, .after = Value::of(Kind::Imp, 1)};
    State taken;
    State skipped;
    taken.changes.edit() = {both, {.slot = 2, .after = Value::of(Kind::Imp, 2)}};
    skipped.changes.edit() = {both};
    taken.memory.set(8, Value::of(5));
    skipped.join(taken, [](std::uint64_t) { return Value::of(0); });
    EXPECT_THAT(skipped.changes.edit(),
                ElementsAre(Field(&MethodChange::isConditional, false), Field(&MethodChange::isConditional, true)));
    EXPECT_EQ(*skipped.memory.find(8), Value::unknown());
}

} // namespace
} // namespace catscan::test
