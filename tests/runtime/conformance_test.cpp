// Compares the replay with what objc4's own code did on the same programs.
#include "support/fixture.h"

namespace catscan::test {
namespace {

constexpr const char* kSystem = "libobjc.A.dylib"; // In the recordings, but not among the inputs.

struct Build {
    std::string name;
    Encoding encoding;
    std::string overrides; ///< The folder of recordings for a linker that merges differently.
};

std::vector<Build> builds() {
    return {{"lld_classic", {.arch = "x86_64", .version = "10.14"}},
            {"lld_chained", {.chained = true, .relativeMethods = true}},
            {"ld64_classic", {.arch = "x86_64", .version = "10.14", .useAppleLinker = true}, "ld64"},
            {"ld64_chained",
             {.arch = "x86_64", .chained = true, .relativeMethods = true, .useAppleLinker = true},
             "ld64-relative"}};
}

Doc withoutSystem(const Doc& items) {
    Doc kept = Doc::array();
    std::ranges::copy_if(items, std::back_inserter(kept), [](const Doc& item) { return item.at("image") != kSystem; });
    return kept;
}

void compareSide(const Doc& recorded, const Doc& lists) {
    EXPECT_EQ(columns(lists, {"image", "category"}),
              columns(withoutSystem(recorded.at("lists")), {"image", "category"}));
    Doc winners = Doc::object();
    for (const Doc& list : lists)
        for (const Doc& method : list.at("methods"))
            if (method.at("wins")) {
                EXPECT_FALSE(winners.contains(method.at("selector")));
                winners[method.at("selector")] = {{"image", list.at("image")}, {"category", method.at("category")}};
            }
    Doc expected = Doc::object();
    for (const auto& entry : recorded.at("winners").items())
        if (entry.value().at("image") != kSystem)
            expected[entry.key()] = entry.value();
    EXPECT_EQ(winners, expected);
}

void compareInherited(Words words, const Doc& recording) {
    Doc expected = Doc::array();
    for (const auto& cls : recording.at("classes").items())
        for (const auto& [sign, side] : {std::pair('-', "instance"), std::pair('+', "class")}) {
            const Doc inherited = cls.value().at(side).value("inherited", Doc::object());
            for (const auto& entry : inherited.items())
                if (cls.key().find('@') == std::string::npos && entry.value().at("image") != kSystem) {
                    words.push_back(fmt::format("{}[{} {}]", sign, cls.key(), entry.key()));
                    expected.push_back({{"message", words.back()}, {"winner", entry.value()}});
                }
        }
    words.insert(words.begin(), "why");
    const Words keys{"message", "winner/image", "winner/class", "winner/category", "winner/side"};
    if (!expected.empty()) {
        EXPECT_EQ(columns(askProcess(words).at("answers"), keys), columns(expected, keys));
    }
}

void compare(const Words& inputs, const Doc& recording) {
    const auto replay = [&](Words words) {
        words.insert(words.end(), inputs.begin(), inputs.end());
        return askProcess(words);
    };
    const Doc classes = replay({"order", "--all-classes"}).at("classes");
    EXPECT_EQ(withoutSystem(classes).size(), withoutSystem(recording.at("classes")).size());
    for (const auto& entry : recording.at("classes").items()) {
        SCOPED_TRACE(entry.key());
        const Doc& recorded = entry.value();
        const auto cls = std::ranges::find_if(classes, [&](const Doc& candidate) {
            return candidate.at("name") == entry.key().substr(0, entry.key().find('@')) &&
                   candidate.at("image") == recorded.at("image");
        });
        ASSERT_NE(cls, classes.end());
        for (const char* side : {"instance", "class"})
            compareSide(recorded.at(side), cls->at(side));
        for (const char* list : {"properties", "class_properties", "protocols"})
            if (recorded.at("image") != kSystem) {
                EXPECT_EQ(columns(cls->at(list), {"name"}), recorded.at(list).get<Words>());
            }
    }
    compareInherited(inputs, recording);
    Doc loads = replay({"load-order"}).at("calls");
    EXPECT_EQ(columns(loads, {"image", "class", "category"}),
              columns(recording.at("load_order"), {"image", "class", "category"}));
}

class Conformance : public TestWithParam<std::tuple<std::string, std::size_t>> {};

TEST_P(Conformance, AgreesWithTheRecording) {
    const std::string& name = std::get<0>(GetParam());
    const Build build = builds()[std::get<1>(GetParam())];
    if (build.encoding.useAppleLinker && appleLinker().empty())
        GTEST_SKIP() << "LD64 is not set";
    const TemporaryFolder folder;
    const Path sources = testdata("conformance") / name;
    const Path app = buildCase(name, folder.path(), build.encoding);
    for (const auto& [os, objc4] :
         {std::pair("macos10.14", "750"), std::pair("macos11", "818"), std::pair("macos26", "951")}) {
        if (build.encoding.chained && os != std::string_view("macos26"))
            continue;
        SCOPED_TRACE(os);
        Words inputs{app, "--os", os};
        for (const std::string& opened : Doc::parse(readFile(sources / "case.json")).value("dlopen", Words()))
            inputs.insert(inputs.end(), {"--dlopen", folder / opened});
        const Path recording = fmt::format("expected-{}.json", objc4);
        compare(inputs, Doc::parse(readFile(exists(sources / build.overrides / recording)
                                                ? sources / build.overrides / recording
                                                : sources / recording)));
    }
}

INSTANTIATE_TEST_SUITE_P(Cases, Conformance,
                         Combine(ValuesIn(caseNames("conformance")), Range(std::size_t{0}, builds().size())),
                         [](const auto& test) {
                             return std::get<0>(test.param) + '_' + builds()[std::get<1>(test.param)].name;
                         });

} // namespace
} // namespace catscan::test
