#include "support/toolchain.h"

#include "support/format.h"

namespace catscan::test {

std::string llvmTool(std::string_view name) {
    return forShell(Path(CATSCAN_FIXTURE_TOOLS) / name);
}

std::string appleLinker() {
    const char* path = std::getenv("LD64");
    return path != nullptr ? path : "";
}

Toolchain::Toolchain(Path folder, Encoding encoding) : folder_(std::move(folder)), encoding_(std::move(encoding)) {
    writeStub("System", "/usr/lib/libSystem.B.dylib",
              "symbols: [ _puts, _getenv, dyld_stub_binder, _dispatch_once, _dispatch_once_f, _memcpy, _memset, "
              "_strcmp, _sysctl, _sscanf, _dlsym, __Block_object_assign, "
              "__Block_object_dispose, __Unwind_Resume,  __NSConcreteGlobalBlock, __NSConcreteStackBlock ]");
    writeStub("objc", "/usr/lib/libobjc.A.dylib", R"(objc-classes: [ NSObject ]
    symbols: [ __objc_empty_cache, __objc_empty_vtable, _objc_msgSend, _objc_msgSendSuper2, _objc_opt_class,
               _objc_setAssociatedObject, _objc_getAssociatedObject, _objc_getProperty,
               _objc_setProperty_nonatomic_copy, _class_getInstanceMethod, _method_exchangeImplementations,
               _method_setImplementation, _class_copyMethodList, _method_getName, _sel_getName, _sel_isEqual,
               _object_setClass, _objc_alloc, _objc_allocWithZone, _class_setSuperclass, _class_replaceMethod,
               _class_addMethod, _sel_registerName, _sel_getUid, _objc_getClass, _objc_lookUpClass,
               _objc_getMetaClass, _object_getClass, _class_getSuperclass, _class_getClassMethod, _objc_retain,
               _class_getMethodImplementation, _method_getImplementation, _method_getTypeEncoding, _objc_release,
               _imp_implementationWithBlock, _objc_storeStrong, _objc_retainBlock,
               _objc_retainAutoreleasedReturnValue, _objc_unsafeClaimAutoreleasedReturnValue, _objc_opt_new,
               _objc_autoreleasePoolPush, _objc_autoreleasePoolPop, _objc_opt_respondsToSelector,
               ___objc_personality_v0, _objc_allocateClassPair ])");
    writeStub("Foundation", "/System/Library/Frameworks/Foundation.framework/Foundation",
              R"(objc-classes: [ NSString, NSArray, NSProxy, NSView, NSButton, UIView ]
    symbols: [ _NSClassFromString, _NSSelectorFromString, ___CFConstantStringClassReference ])");
}

void Toolchain::writeStub(std::string_view name, std::string_view installName, std::string_view exports) const {
    writeFile(folder_ / "obj" / fmt::format("lib{}.tbd", name),
              fmt::format("--- !tapi-tbd\ntbd-version: 4\ntargets: [ {0}-{1} ]\ninstall-name: {2}\nexports:\n  - "
                          "targets: [ {0}-{1} ]\n    {3}\n...\n",
                          encoding_.arch, encoding_.platform, installName, exports));
}

Path Toolchain::compile(const Path& source, const Path& output, std::string_view flags) const {
    const std::size_t dash = std::min(encoding_.platform.find('-'), encoding_.platform.size());
    // To merge categories or write relative method lists, lld needs symbols on the strings, which x86_64 objects drop.
    const bool keepLabels = !encoding_.useAppleLinker && encoding_.arch == "x86_64" &&
                            (encoding_.mergeCategories || encoding_.relativeMethods);
    shell(
        fmt::format("{} -target {}-apple-{}{}{} -nostdinc -w -fblocks -fno-stack-protector -I {} {} {} {} -c {} -o {}",
                    llvmTool("clang"), encoding_.arch, encoding_.platform.substr(0, dash), encoding_.version,
                    encoding_.platform.substr(dash), forShell(testdata("include")), keepLabels ? "-Wa,-L" : "",
                    encoding_.compilerFlags, flags, forShell(source), forShell(folder_ / output)));
    return folder_ / output;
}

Path Toolchain::object(const std::string& name, std::string_view source, std::string_view flags) const {
    return compile(writeFile(folder_ / "obj" / (name + ".m"), source), Path("obj") / (name + ".o"),
                   fmt::format("-include objc.h {}", flags));
}

Path Toolchain::archive(const Path& name, const std::vector<Path>& members) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::filesystem::remove(folder_ / name);
    shell(fmt::format("{} --format=darwin qcs {} {}", llvmTool("llvm-ar"), forShell(folder_ / name),
                      joined(members | std::views::transform(forShell), " ")));
    return folder_ / name;
}

Path Toolchain::link(const Path& name, std::string_view kindFlags, const std::vector<Path>& inputs,
                     bool withFoundation) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    // With threads, lld 19 can overwrite the start of an arm64_32 section with the end of the one before.
    // ld64 merges unless told not to, and has no flag to ask for it.
    const std::string_view merging = !encoding_.mergeCategories ? "-no_objc_category_merging"
                                     : encoding_.useAppleLinker ? ""
                                                                : "-objc_category_merging";
    shell(fmt::format(
        "{0} -arch {1} -platform_version {2} {3} {3} -no_adhoc_codesign {4} {5} {6} -L{7} {8} {9} -lobjc "
        "-lSystem {10} -o {11}",
        encoding_.useAppleLinker ? forShell(appleLinker()) : llvmTool("ld64.lld") + " --threads=1", encoding_.arch,
        encoding_.platform, encoding_.version, encoding_.chained ? "-fixup_chains" : "-no_fixup_chains",
        encoding_.relativeMethods ? "-objc_relative_method_lists" : "-no_objc_relative_method_lists", merging,
        forShell(folder_ / "obj"), kindFlags, joined(inputs | std::views::transform(forShell), " "),
        withFoundation ? "-lFoundation" : "", forShell(folder_ / name)));
    return folder_ / name;
}

Path Toolchain::executable(const Path& name, std::vector<Path> inputs) const {
    const Path main = folder_ / "obj/main.o";
    inputs.push_back(exists(main) ? main : object("main", "MAIN"));
    return link(name, "-execute -rpath @executable_path -rpath @executable_path/Frameworks", inputs);
}

Path Toolchain::dylib(const Path& name, const std::vector<Path>& inputs, const std::string& installName) const {
    const Path tail = name.parent_path().extension() == ".framework" ? name.parent_path().filename() / name.filename()
                                                                     : name.filename();
    return link(name, "-dylib -install_name " + forShell(installName.empty() ? "@rpath" / tail : Path(installName)),
                inputs);
}

Path stripped(const Path& image, const Path& output) {
    std::filesystem::create_directories(output.parent_path());
    shell(fmt::format("{} -x -S {} -o {}", llvmTool("llvm-strip"), forShell(image), forShell(output)));
    return output;
}

} // namespace catscan::test
