// A gate passes only what it saw, and fails only for what matters.
#include "support/fixture.h"

#include <fmt/ranges.h>

#include <numeric>
#include <random>

namespace catscan::test {
namespace {

class Gate : public Fixture {
protected:
    [[nodiscard]] Path trim(const std::string& name) const { return tools.object(name, category("NSString", name)); }
    [[nodiscard]] Path bundle(const std::string& name, const std::vector<Path>& inputs) const {
        return tools.executable(Path(name + ".app") / name, inputs).parent_path();
    }
    static Words kinds(const Path& before, const Path& after, int code) {
        return columns(ask({"diff", before, after}, code).at("changes"), {"kind"});
    }
};

TEST_F(Gate, AMissingFrameworkFailsAndLeavesStoredFilesAlone) {
    const Path app = bundle("A", {trim("Mine"), tools.dylib("A.app/Frameworks/Kit.framework/Kit", {trim("Kit")})});
    const Path baseline = folder / "baseline";
    ASSERT_EQ(cli({"check", app, "--write-baseline", baseline}).code, 0);
    const std::string before = readFile(baseline);
    fs::remove_all(app / "Frameworks");
    for (const Words& words : {Words{"check", app, "--write-baseline", baseline},
                               Words{"snapshot", app, "-o", baseline}, Words{"diff", app, app}})
        EXPECT_EQ(cli(words).code, 2) << words[0];
    EXPECT_EQ(readFile(baseline), before);
    EXPECT_EQ(cli({"check", app, "--provided", "Kit"}).code, 0);
}

TEST_F(Gate, AFrameworkThatNothingLinksIsGatedAsIfOpened) {
    tools.dylib("Old.app/Frameworks/Game.framework/Game", {trim("A")});
    tools.dylib("New.app/Frameworks/Game.framework/Game", {trim("A"), trim("B")});
    EXPECT_THAT(kinds(bundle("Old", {}), bundle("New", {}), 1), Contains("winner-changed"));
    EXPECT_THAT(findings({bundle("New", {})}), Contains("category-conflict warning NSString test"));
}

TEST_F(Gate, TheLibrariesInAFolderAreCheckedTogether) {
    tools.archive("libs/libA.a", {trim("A")});
    const Path second = tools.archive("libs/libB.a", {trim("B")});
    EXPECT_THAT(findings({second.parent_path()}), SizeIs(1));
    writeFile(second, "version https://git-lfs.github.com/spec/v1\noid sha256:abc\nsize 123\n");
    EXPECT_THAT(refusal({"check", second.parent_path()}), HasSubstr("git-lfs"));
}

TEST_F(Gate, ANewLoserIsNotAccepted) {
    const Path baseline = folder / "baseline";
    ASSERT_EQ(cli({"check", bundle("Old", {trim("A"), trim("B")}), "--write-baseline", baseline}).code, 0);
    EXPECT_EQ(cli({"check", bundle("New", {trim("C"), trim("B")}), "--baseline", baseline}).code, 1);
}

TEST_F(Gate, AnInitializerThatComesOrGoesIsAChange) {
    const Path with = bundle("New", {tools.object("init", "__attribute__((constructor)) void setUp(void) SAY")});
    EXPECT_THAT(kinds(bundle("Old", {}), with, 1), ElementsAre("initializer-added"));
    EXPECT_THAT(kinds(with, bundle("Old", {}), 1), ElementsAre("initializer-removed"));
}

TEST_F(Gate, RenamingALibraryOrLinkingItStaticallyIsNoChange) {
    const Path kit = tools.object("kit", category("NSString", "Kit", "- (void)test SAY + (void)load {}"));
    const Path one = bundle("A", {tools.dylib("A.app/Frameworks/One.framework/One", {kit})});
    EXPECT_EQ(cli({"diff", one, bundle("B", {tools.dylib("B.app/Frameworks/Two.framework/Two", {kit})})}).code, 0);
    EXPECT_EQ(cli({"diff", one, bundle("C", {kit})}).code, 0);
}

TEST_F(Gate, ExtensionsDoNotMultiplyASnapshot) {
    std::string source;
    for (int number = 0; number < 200; ++number)
        source += category("NSString", fmt::format("K{}", number), fmt::format("- (void)kit{} {{}}", number));
    const Path kit = tools.dylib("A.app/Frameworks/Kit.framework/Kit", {tools.object("kit", source)});
    const std::size_t alone = cli({"snapshot", bundle("A", {kit})}).out.size();
    for (const std::string name : {"E", "F", "G"})
        tools.executable(Path("A.app/PlugIns") / (name + ".appex") / name,
                         {kit, "-rpath", "@executable_path/../../Frameworks"});
    const std::string extended = cli({"snapshot", tools.folder() / "A.app"}).out;
    EXPECT_LT(extended.size(), alone * 3 / 2);
    EXPECT_EQ(cli({"diff", writeFile(folder / "stored.json", extended), tools.folder() / "A.app"}).code, 0);
}

/// Programs are made of categories, each with one method, on a class or its subclass. The oracle works from the link
/// order alone: the last category wins, and a class that has none inherits.
class GeneratedPairs : public Fixture {
protected:
    static constexpr int kCategories = 8;
    using Order = std::vector<int>;

    static bool isOnSubclass(int category) { return category % 2 == 1; }
    static int selectorOf(int category) { return category / 4; }
    static std::vector<int> winners(const Order& order) {
        std::vector<int> found;
        for (const int selector : {0, 1}) {
            std::array last{-1, -1};
            for (const int category : order)
                if (selectorOf(category) == selector)
                    last.at(isOnSubclass(category) ? 1 : 0) = category;
            found.insert(found.end(), {last[0], last[1] >= 0 ? last[1] : last[0]});
        }
        return found;
    }

    void SetUp() override {
        const std::string sub = "@interface Sub : Foo @end\n";
        classes_ = tools.object("classes", sub + classFoo() + "@implementation Sub @end");
        padding_ = tools.object("padding", "void padding(void) SAY");
        // Every category has the same name, so only code tells them apart.
        for (int number = 0; number < kCategories; ++number)
            objects_.push_back(tools.object(
                std::to_string(number),
                sub + category(isOnSubclass(number) ? "Sub" : "Foo", "Utils",
                               fmt::format(R"(- (void)go{} {{ puts("{}"); }})", selectorOf(number), number))));
    }

    Path link(const std::string& name, const Order& order, bool isMerged, bool isStripped, bool isPadded) const {
        std::vector<Path> inputs{classes_};
        if (isPadded)
            inputs.insert(inputs.begin(), padding_);
        for (const int category : order)
            inputs.push_back(objects_.at(category));
        const Path image =
            in(isMerged ? "merged" : "apart", {.mergeCategories = isMerged}).executable(Path(name) / "App", inputs);
        return isStripped ? stripped(image, folder / name / "a/b/App") : image;
    }

private:
    Path classes_;
    Path padding_;
    std::vector<Path> objects_;
};

TEST_F(GeneratedPairs, DiffFailsExactlyWhenAnotherImplementationWins) {
    std::mt19937 random(14); // NOLINT(cert-msc51-cpp)
    std::array<int, 2> outcomes{};
    for (int round = 0; round < 40; ++round) {
        Order before(kCategories);
        std::iota(before.begin(), before.end(), 0);
        std::ranges::shuffle(before, random);
        before.resize(3 + random() % 6);
        Order after = before;
        std::swap(after.at(random() % after.size()), after.at(random() % after.size()));
        const bool isMerged = round % 2 == 0;
        const int expected = winners(before) != winners(after) ? 1 : 0;
        ++outcomes.at(expected);
        const Result result = cli({"diff", link("old", before, isMerged, random() % 2 == 0, false),
                                   link("new", after, isMerged, random() % 2 == 0, true)});
        EXPECT_EQ(result.code, expected) << fmt::format("round {}: {} to {}\n{}", round, fmt::join(before, " "),
                                                        fmt::join(after, " "), result.out);
    }
    EXPECT_THAT(outcomes, Each(Ge(5)));
}

} // namespace
} // namespace catscan::test
