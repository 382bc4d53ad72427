#include "input/libzip.h"

#include <catscan/error.h>

#include <dlfcn.h>

namespace catscan {

const Libzip& Libzip::get() {
    static const Libzip functions = [] {
        void* library = dlopen(CATSCAN_LIBZIP, RTLD_LAZY);
        if (library == nullptr)
            throw Error(std::string("reading a zip needs libzip: ") + dlerror());
        Libzip loaded{};
        const auto load = [&]<typename Function>(Function& function, const char* name) {
            function = reinterpret_cast<Function>(dlsym(library, name));
        };
        load(loaded.sourceBufferCreate, "zip_source_buffer_create");
        load(loaded.sourceFree, "zip_source_free");
        load(loaded.openFromSource, "zip_open_from_source");
        load(loaded.discard, "zip_discard");
        load(loaded.getNumEntries, "zip_get_num_entries");
        load(loaded.statIndex, "zip_stat_index");
        load(loaded.getExternalAttributes, "zip_file_get_external_attributes");
        load(loaded.fopenIndex, "zip_fopen_index");
        load(loaded.fread, "zip_fread");
        load(loaded.fclose, "zip_fclose");
        load(loaded.strerror, "zip_strerror");
        return loaded;
    }();
    return functions;
}

} // namespace catscan
