#include "shapes.h"

#include "support/format.h"
#include "support/parallel.h"

#include <array>
#include <random>

namespace catscan::test {
namespace {

constexpr std::array<std::string_view, 7> kShapes{"huge", "hooks", "frameworks", "one-class", "deep", "archive", "ipa"};

struct Plan {
    unsigned units;      ///< Source files.
    unsigned classes;    ///< In each.
    unsigned categories; ///< In each.
};

/// Writes one source file. Classes have 15 methods and categories 10, of which one in a hundred collides.
class UnitWriter {
public:
    UnitWriter(std::string_view shape, Plan plan, unsigned unit)
        : shape_(shape), plan_(plan), unit_(unit), random_(unit + 1) {}

    std::string write() {
        const unsigned first = unit_ * plan_.classes;
        if (shape_ == "hooks")
            source_ += "static void exchange(Class cls, SEL one, SEL other) { method_exchangeImplementations("
                       "class_getInstanceMethod(cls, one), class_getInstanceMethod(cls, other)); }\n";
        if (shape_ == "deep" && first > 0)
            source_ += fmt::format("@interface {} : NSObject @end\n", nameOf(first - 1));
        for (unsigned number = first; number < first + plan_.classes; ++number)
            writeClass(number, shape_ == "deep" && number > 0 ? nameOf(number - 1)
                               : number > first && chance(2)  ? nameOf(first + pick(number - first))
                                                              : "NSObject");
        for (unsigned number = 0; number < plan_.categories; ++number)
            writeCategory(number,
                          shape_ == "one-class" || chance(10) ? "NSString" : nameOf(first + pick(plan_.classes)));
        return source_;
    }

private:
    unsigned pick(unsigned count) { return static_cast<unsigned>(random_() % count); }
    bool chance(unsigned oneIn) { return pick(oneIn) == 0; }

    static std::string_view word(std::size_t number) {
        constexpr std::array kWords{"Account", "Buffer",  "Cache",   "Delegate", "Event",   "Frame",    "Gesture",
                                    "Handler", "Image",   "Layout",  "Manager",  "Network", "Observer", "Player",
                                    "Queue",   "Request", "Session", "Token",    "Update",  "View",     "Window"};
        return kWords[number % kWords.size()];
    }
    static std::string nameOf(unsigned number) {
        return fmt::format("BM{}{}{}", word(number), word(number / 21), number);
    }

    void writeMethods(unsigned count, std::string_view prefix) {
        for (unsigned number = 0; number < count; ++number) {
            const std::string_view first = word(random_());
            const std::string name = fmt::format("{}{}{}{}", prefix, first, word(random_()), pick(8) * count + number);
            const char sign = number % 5 == 4 ? '+' : '-';
            source_ += chance(2) ? fmt::format("{} (id){}:(id)value with:(long)count {{ return value; }}\n", sign, name)
                                 : fmt::format("{} (int){} {{ return {}; }}\n", sign, name, pick(1000));
        }
        if (count > 1 && chance(100) && shape_ != "hooks")
            source_ += "+ (void)load { puts(\"load\"); }\n";
    }

    void writeClass(unsigned number, const std::string& superclass) {
        source_ += fmt::format("@interface {0} : {1}\n@property (nonatomic) int count{2};\n@end\n@implementation {0}\n",
                               nameOf(number), superclass, number % 97);
        writeMethods(13, "make");
        if (shape_ == "hooks")
            writeHook(number);
        source_ += "@end\n";
    }

    /// Every class hooks one of its own methods through a helper, half of them at launch, and sends +ping.
    void writeHook(unsigned number) {
        source_ +=
            fmt::format(R"(- (void)draw {{ [[self class] ping]; }} - (void)hook{0}_draw {{ [self hook{0}_draw]; }}
            + (void){1} {{ exchange(self, @selector(draw), @selector(hook{0}_draw)); }} + (void)ping {{}}
            )",
                        number, number % 2 == 0 ? "load" : "start");
    }

    void writeCategory(unsigned number, const std::string& cls) {
        const bool associates = chance(50);
        source_ +=
            fmt::format("@interface {} (Extra{}x{})\n{}@end\n", cls, unit_, number,
                        associates ? fmt::format("@property (nonatomic, copy) id tag{}x{};\n", unit_, number) : "");
        source_ += fmt::format("@implementation {} (Extra{}x{})\n", cls, unit_, number);
        writeMethods(9, fmt::format("bm{}x{}_", unit_, number));
        if (associates)
            source_ += fmt::format(
                "- (void)setTag{}x{}:(id)tag {{ objc_setAssociatedObject(self, _cmd, tag, COPY_NONATOMIC); }}\n", unit_,
                number);
        else if (chance(10))
            source_ += fmt::format("- (void)shared{} {{}}\n", pick(4));
        else
            writeMethods(1, fmt::format("bm{}x{}_last", unit_, number));
        source_ += "@end\n";
    }

    std::string_view shape_;
    Plan plan_;
    unsigned unit_;
    std::mt19937 random_;
    std::string source_;
};

std::vector<Path> compileUnits(const Toolchain& tools, std::string_view shape, Plan plan, unsigned count) {
    std::vector<Path> objects(count);
    parallelFor(count, 1, [&](std::size_t unit) {
        const std::string name = fmt::format("unit{}", unit);
        objects[unit] = tools.folder() / "obj" / (name + ".o");
        if (!exists(objects[unit]))
            tools.object(name, UnitWriter(shape, plan, static_cast<unsigned>(unit)).write());
    });
    return objects;
}

/// Returns the linked files, the main one first.
std::vector<Path> linkProduct(const Toolchain& tools, std::string_view shape, const Path& folder,
                              std::vector<Path> objects) {
    if (shape == "archive")
        return {tools.archive(folder / "libBench.a", objects)};
    if (shape != "frameworks")
        return {tools.executable(folder / "Bench", objects)};
    parallelFor(objects.size(), 1, [&](std::size_t index) {
        const std::string name = objects[index].stem();
        objects[index] =
            tools.dylib(folder / "Payload/Bench.app/Frameworks" / (name + ".framework") / name, {objects[index]});
    });
    objects.insert(objects.begin(), tools.executable(folder / "Payload/Bench.app/Bench", objects));
    return objects;
}

} // namespace

std::span<const std::string_view> shapeNames() {
    return kShapes;
}

std::vector<Subject> generate(std::string_view shape, unsigned percent, const Path& cache, bool everyForm) {
    const std::string_view sources = shape == "ipa" ? "frameworks" : shape;
    const Plan plan = sources == "huge"         ? Plan{100, 200, 100}
                      : sources == "hooks"      ? Plan{100, 100, 0}
                      : sources == "frameworks" ? Plan{200, 30, 15}
                      : sources == "archive"    ? Plan{600, 4, 2}
                      : sources == "deep"       ? Plan{10, 500, 250}
                                                : Plan{10, 1, 500};
    const Path root = cache / sources;
    const std::vector<Path> objects = compileUnits(Toolchain(root, {}), sources, plan, plan.units * percent / 100);
    std::vector<Path> reordered = objects;
    std::swap(reordered.front(), reordered.back());

    std::vector<Subject> subjects;
    for (const std::string_view form : {"classic", "chained", "classic-stripped", "chained-stripped"}) {
        if ((sources == "archive" || !everyForm) && form != "classic")
            continue;
        const bool chained = form.starts_with("chained");
        const Toolchain tools(root, {.chained = chained, .relativeMethods = chained});
        std::array<Path, 2> inputs;
        std::vector<Path> files;
        for (const std::size_t build : {1, 0}) {
            const Path folder = root / fmt::format("{}-{}-{}", percent, form, build);
            files = linkProduct(tools, sources, folder, build == 0 ? objects : reordered);
            if (form.ends_with("stripped"))
                parallelFor(files.size(), 1, [&](std::size_t index) { stripped(files[index], files[index]); });
            inputs[build] = sources == "frameworks" ? files.front().parent_path() : files.front();
            if (shape == "ipa") {
                shell(fmt::format("cd {} && rm -f Bench.ipa && zip -qr Bench.ipa Payload", forShell(folder)));
                inputs[build] = folder / "Bench.ipa";
            }
        }
        // The peer cannot decode chained fixups, so it gets the classic link of the same objects.
        subjects.push_back({fmt::format("{} {}% {}", shape, percent, form), inputs[0], inputs[1],
                            chained ? subjects.back().peerFiles : files, "arm64"});
    }
    return subjects;
}

} // namespace catscan::test
