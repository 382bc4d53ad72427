// Compares what `why` says runs after launch with what objc4 ran in the same programs.
#include "support/fixture.h"

namespace catscan::test {
namespace {

class SwizzlingConformance : public TestWithParam<std::tuple<std::string, std::string, std::string>> {};

/// The recordings name a method by its parts, and a function or block by its image and name.
void expectSame(const Doc& recorded, const Doc& found) {
    ASSERT_EQ(recorded.is_null(), found.is_null());
    for (const auto& entry : recorded.items())
        EXPECT_EQ(found.at(entry.key()), entry.value()) << entry.key();
}

TEST_P(SwizzlingConformance, AgreesWithTheRecording) {
    const auto& [name, arch, level] = GetParam();
    const TemporaryFolder folder;
    const bool isModern = level != "O0";
    const Doc recording = Doc::parse(readFile(testdata("swizzling") / name / "expected.json"));
    Words words{"why",
                buildCase(name, folder.path(),
                          {.arch = arch,
                           .chained = isModern,
                           .relativeMethods = isModern,
                           .compilerFlags = "-fobjc-arc -mllvm -enable-shrink-wrap=false -" + level},
                          "swizzling"),
                "--format", "json"};
    for (const auto& message : recording.at("messages").items())
        words.push_back(message.key());
    const Doc answers = Doc::parse(cli(words).out).at("processes").at(0).at("answers");
    ASSERT_EQ(answers.size(), recording.at("messages").size());

    for (const Doc& each : answers) {
        SCOPED_TRACE(each.at("message"));
        const Doc& recorded = recording.at("messages").at(each.at("message"));
        const Doc& found = each.at("after_launch");
        if (recorded.value("uncertain", false)) {
            EXPECT_FALSE(found.at("certain"));
            continue;
        }
        // A private method of NSObject could answer what nothing that was read implements.
        EXPECT_TRUE(found.at("certain") || recording.at("uncertain") || recorded.at("ends") == "unrecognized");
        if (recording.at("uncertain") && !found.at("certain"))
            continue;
        expectSame(recorded.at("runs"), found.at("runs"));
        if (recorded.at("runs").is_null())
            continue;
        EXPECT_EQ(found.at("ends"), recorded.at("ends"));
        ASSERT_EQ(found.at("chain").size(), recorded.at("chain").size());
        for (std::size_t index = 0; index < found.at("chain").size(); ++index)
            expectSame(recorded.at("chain").at(index), found.at("chain").at(index));
    }
}

INSTANTIATE_TEST_SUITE_P(Cases, SwizzlingConformance,
                         Combine(ValuesIn(caseNames("swizzling")), Values("arm64", "x86_64"), Values("O0", "Os")),
                         [](const auto& test) {
                             return fmt::format("{}_{}_{}", std::get<0>(test.param), std::get<1>(test.param),
                                                std::get<2>(test.param));
                         });

} // namespace
} // namespace catscan::test
