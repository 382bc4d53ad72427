#pragma once

#include <zip.h>

namespace catscan {

/// libzip's functions. Its shared library brings OpenSSL along, and loading those would add half to the time of every
/// small run, so it is loaded with the first zip. Debian has no static build, and its minizip misreads zip64.
struct Libzip {
    /// Throws if the library is not installed.
    static const Libzip& get();

    decltype(&zip_source_buffer_create) sourceBufferCreate;
    decltype(&zip_source_free) sourceFree;
    decltype(&zip_open_from_source) openFromSource;
    decltype(&zip_discard) discard;
    decltype(&zip_get_num_entries) getNumEntries;
    decltype(&zip_stat_index) statIndex;
    decltype(&zip_file_get_external_attributes) getExternalAttributes;
    decltype(&zip_fopen_index) fopenIndex;
    decltype(&zip_fread) fread;
    decltype(&zip_fclose) fclose;
    decltype(&zip_strerror) strerror;
};

} // namespace catscan
