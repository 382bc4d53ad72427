// What must hold for any program, tried on seeded random ones.
#include "support/fixture.h"

#include <random>

namespace catscan::test {
namespace {

using Winners = std::map<std::string, std::string>; // A message to "IMAGE CATEGORY".

class RandomPrograms : public Fixture, public WithParamInterface<unsigned> {
protected:
    /// An app and two libraries whose categories draw from a few selectors, so that many collide.
    Path build(const Path& name, const Encoding& encoding, bool reversed = false) {
        std::mt19937 random(GetParam());
        const auto members = [&] {
            std::string text = random() % 4 == 0 ? "+ (void)load SAY\n" : "";
            for (const char* method : {"- (void)a", "- (void)b", "+ (void)a", "+ (void)c"})
                text += random() % 2 == 0 ? fmt::format("{} SAY\n", method) : "";
            return text;
        };
        const Toolchain chain = in(name, encoding);
        std::vector<Path> libraries;
        Path executable;
        for (const std::string image : {"Base", "Kit", "App"}) {
            Words parts;
            for (unsigned count = 2 + random() % 4; count > 0; --count) {
                const char* cls = std::array{"Foo", "Sub", "NSString"}[random() % 3];
                parts.push_back(category(cls, fmt::format("{}{}", image, count), members()));
            }
            if (reversed)
                std::ranges::reverse(parts);
            std::string source = "@interface Sub : Foo @end\n" + joined(parts, "");
            if (image == "Base") {
                source += classFoo(members());
                source += fmt::format("@implementation Sub\n{}@end", members());
            }
            std::vector<Path> inputs = libraries;
            inputs.push_back(chain.object(image, source));
            if (image == "App")
                executable = chain.executable("A.app/A", inputs);
            else
                libraries.push_back(chain.dylib(fmt::format("A.app/Frameworks/lib{}.dylib", image), inputs));
        }
        return executable.parent_path();
    }

    static Winners winnersOf(const Path& app) {
        Winners winners;
        const Doc process = askProcess({"order", app, "--all-classes"});
        for (const Doc& cls : process.at("classes"))
            for (const auto& [sign, side] : {std::pair('-', "instance"), std::pair('+', "class")})
                for (const Doc& list : cls.at(side))
                    for (const Doc& method : list.at("methods"))
                        if (method.at("wins") && method.at("selector") != "load")
                            winners[fmt::format("{}[{} {}]", sign, cls.at("name").get<std::string>(),
                                                method.at("selector").get<std::string>())] =
                                list.at("image").get<std::string>() + ' ' +
                                columns(Doc::array({method}), {"category"})[0];
        return winners;
    }

    static std::string messageOf(const Doc& item) {
        return fmt::format("{}[{} {}]", item.at("side") == "class" ? '+' : '-', item.at("class").get<std::string>(),
                           item.at("selector").get<std::string>());
    }
};

TEST_P(RandomPrograms, EveryEncodingAndItsZipGiveTheSameAnswers) {
    const Path classic = build("classic", {});
    const auto textOf = [](const Path& app) {
        const std::string text =
            cli({"order", app, "--os", "macos26"}).out + cli({"load-order", app, "--os", "macos26"}).out;
        return replaced(text, text.substr(0, text.find('\n')), ""); // The heading names the architecture.
    };
    shell(fmt::format("cd {} && zip -qr A.zip A.app", forShell(classic.parent_path())));
    for (const Path& other :
         {build("chained", {.chained = true, .relativeMethods = true}), build("intel", {.arch = "x86_64"}),
          build("watch", {.arch = "arm64_32", .platform = "watchos", .version = "7.0"}),
          classic.parent_path() / "A.zip"})
        EXPECT_EQ(textOf(other), textOf(classic)) << other;
}

TEST_P(RandomPrograms, TheCommandsAgreeOnEachWinner) {
    const Path app = build("app", {.mergeCategories = GetParam() % 2 == 0});
    const Winners winners = winnersOf(app);
    for (const auto& [message, expected] : winners)
        EXPECT_EQ(winner({app}, message), expected) << message;
    const Doc found = ask({"check", app, "--fail-on", "never"}).at("findings");
    EXPECT_THAT(found, Not(IsEmpty()));
    for (const Doc& finding : found)
        EXPECT_EQ(columns(Doc::array({finding}), {"winner/image", "winner/category"})[0],
                  winners.at(messageOf(finding)));

    const Path reversed = build("reversed", {.mergeCategories = GetParam() % 2 == 0}, true);
    Winners changed = winnersOf(reversed);
    std::erase_if(changed, [&](const auto& entry) { return winners.at(entry.first) == entry.second; });
    Winners reported;
    const Doc difference = Doc::parse(cli({"diff", app, reversed, "--format", "json"}).out);
    for (const Doc& change : difference.at("changes"))
        if (change.at("kind") == "winner-changed")
            reported[messageOf(change)] = columns(Doc::array({change}), {"image", "category"})[0];
    EXPECT_EQ(reported, changed);
}

TEST_P(RandomPrograms, StrippingChangesOnlyOriginsAndASnapshotMatchesItsSource) {
    const Path app = build("app", {.mergeCategories = true});
    const Path bare = folder / "bare/A.app";
    for (const char* image : {"A", "Frameworks/libBase.dylib", "Frameworks/libKit.dylib"})
        stripped(app / image, bare / image);
    for (const auto& [message, expected] : winnersOf(app))
        EXPECT_EQ(columns(Doc::array({answer({bare}, message)}), {"winner/image", "winner/imp"}),
                  columns(Doc::array({answer({app}, message)}), {"winner/image", "winner/imp"}));
    const std::string snapshot = folder / "snapshot.json";
    const std::string baseline = folder / "baseline.json";
    for (const Path& source : {app, bare}) {
        EXPECT_EQ(cli({"snapshot", source, "-o", snapshot}).code, 0);
        EXPECT_EQ(cli({"check", source, "--write-baseline", baseline}).code, 0);
        for (const Path& other : {app, bare}) {
            EXPECT_THAT(columns(ask({"diff", snapshot, other}).at("changes"), {"message"}), IsEmpty())
                << source << other;
            EXPECT_THAT(columns(ask({"check", other, "--baseline", baseline}).at("findings"), {"message"}), IsEmpty())
                << source << other;
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomPrograms, Range(1U, 9U));

} // namespace
} // namespace catscan::test
