#pragma once

#include "support/fixture.h"

namespace catscan::test {

class Swizzles : public Fixture {
protected:
    /// An SDK that hooks -[NSView layout] in the class method `when`.
    static std::string sdk(const char* name, const char* when = "load") {
        return fmt::format(R"(@implementation NSView ({0}) - (void){0}_layout {{ [self {0}_layout]; puts("{0}"); }} @end
            @interface {0} : NSObject @end @implementation {0} + (void){1} {{ SWAP([NSView class], layout, {0}_layout) }} @end)",
                           name, when);
    }
    std::string twoSdks(const char* when) const {
        return tools.executable("App", {tools.dylib("libTrack.dylib", {tools.object("track", sdk("Track", when))}),
                                        tools.dylib("libWatch.dylib", {tools.object("watch", sdk("Watch", when))})});
    }
    static Words hooks(const std::string& image) {
        return columns(askProcess({"swizzles", image}).at("swizzles"), {"class", "selector", "when", "conditional"});
    }
    /// The hooks of a +load with this body, which must be the same for both processors, optimized or not.
    Words hooksOfLoad(const std::string& body, const std::string& before = "") const {
        const std::string source = "char *getenv(const char *); void other(void) {}" + before +
                                   category("NSView", "A", "- (void)a_layout SAY + (void)load {" + body + "}");
        Words found = hooks(app("first", {source}));
        for (const Encoding& encoding : {Encoding{.compilerFlags = "-Oz"}, Encoding{.arch = "x86_64"},
                                         Encoding{.arch = "x86_64", .compilerFlags = "-O2"}})
            EXPECT_EQ(hooks(app(encoding.arch + encoding.compilerFlags, {source}, encoding)), found)
                << encoding.arch << encoding.compilerFlags;
        return found;
    }
};

} // namespace catscan::test
