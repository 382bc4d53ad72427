#pragma once

#include <catscan/image.h>

namespace catscan {

/// Lays out the records of index_format.h. It keeps nothing of an image, so each can be closed once it is added.
class IndexWriter {
public:
    IndexWriter();
    ~IndexWriter();

    void addImage(const Image& image);
    /// Does nothing if there is an image at `path`.
    void addSymlink(std::string_view path, std::string_view target);
    /// The bytes of the file.
    std::string finish();

private:
    class Records;
    std::unique_ptr<Records> records_;
};

} // namespace catscan
