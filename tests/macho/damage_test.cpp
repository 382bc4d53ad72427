#include "support/fixture.h"

#include <llvm/BinaryFormat/MachO.h>

namespace catscan::test {
namespace {

using Damage = Fixture;

constexpr std::uint64_t kBase = 0x100000000;

TEST_F(Damage, APointerOutOfRangeIsNamedAndTheRestIsShown) {
    Patch patch(app("a", {classFoo(), category("Foo", "A"), category("Foo", "B")}));
    const std::size_t field = patch.symbol("__OBJC_$_CATEGORY_Foo_$_B") + 16;
    const std::string image = patch.set(field, std::uint64_t{0x7000000000}).save();
    const Doc result = ask({"categories", image}, 2);
    EXPECT_THAT(columns(result.at("problems"), {"file", "arch", "structure", "field", "address"}),
                ElementsAre(fmt::format("{} arm64 category_t instanceMethods {}", image, kBase + field)));
    EXPECT_THAT(
        columns(result.at("images").at(0).at("categories"), {"name", "complete", "instance_methods/0/selector"}),
        ElementsAre("A true test", "B false -"));
    EXPECT_TRUE(result.at("images").at(0).at("categories").at(1).at("instance_methods").is_null());
    EXPECT_FALSE(answer({image}, "-[Foo test]", 2).at("certain"));
}

TEST_F(Damage, AHugeCountIsRefused) {
    Patch patch(app("a", {classFoo(), category("Foo", "A")}));
    patch.set(patch.symbol("__OBJC_$_CATEGORY_INSTANCE_METHODS_Foo_$_A") + 4, 0xFFFFFFFFU);
    EXPECT_THAT(refusal({"order", patch.save()}), HasSubstr("method_list_t"));
}

TEST_F(Damage, ACycleOfSuperclassesIsReported) {
    Patch patch(app("a", {classFoo("+ (void)load SAY") + "@interface Sub : Foo @end @implementation Sub @end"}));
    patch.set(patch.symbol("_OBJC_CLASS_$_Foo") + 8, kBase + patch.symbol("_OBJC_CLASS_$_Sub"));
    for (const Words& words : {Words{"why", "-[Sub test]"}, Words{"check"}, Words{"load-order"}}) {
        Words command = words;
        command.push_back(patch.save());
        EXPECT_THAT(refusal(command), HasSubstr("is its own superclass"));
    }
}

TEST_F(Damage, ACycleOfProtocolsEnds) {
    Patch patch(
        app("a", {classFoo(), "@protocol Q @end @protocol P <Q> @end @interface Foo (A) <P> @property int x; @end" +
                                  category("Foo", "A")}));
    patch.set(patch.symbol("__OBJC_$_PROTOCOL_REFS_P") + 8, kBase + patch.symbol("__OBJC_PROTOCOL_$_P"));
    EXPECT_THAT(findings({patch.save()}),
                ElementsAre("missing-accessor warning Foo setX:", "missing-accessor warning Foo x"));
}

TEST_F(Damage, OverlappingSegmentsAreRefused) {
    Patch patch(app("a", {classFoo()}));
    patch.set(patch.command(llvm::MachO::LC_SEGMENT_64, "__LINKEDIT") + 24, kBase + 16);
    EXPECT_THAT(refusal({"classes", patch.save()}), HasSubstr("overlaps"));
}

TEST_F(Damage, AStringWithNoEndIsRefused) {
    Patch patch(app("a", {classFoo(), category("Foo", "A")}));
    patch.set(patch.symbol("__OBJC_$_CATEGORY_Foo_$_A"), kBase + 0x3FFF).bytes[0x3FFF] =
        'x'; // The last byte of __TEXT.
    EXPECT_THAT(refusal({"categories", patch.save()}), HasSubstr("the string has no end"));
}

} // namespace
} // namespace catscan::test
