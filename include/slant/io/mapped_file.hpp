#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>

#include <sys/mman.h>

#include "slant/io/file.hpp"

namespace slant::io {

/// A file's bytes, read-only and page-aligned. Copies share the mapping, which lasts as long as any of them.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path) {
    const InputFile file(path);
    require<IoError>(file.regular(), "cannot read ", path.string(), ": it must be a regular file");
    size_ = file.size();
    if (size_ == 0) return;
    void* start = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
    if (start == MAP_FAILED) fail_with_errno("map", path);
    mapping_.reset(start, [size = size_](void* block) { ::munmap(block, size); });
  }

  [[nodiscard]] std::span<const std::byte> bytes() const& {
    return {static_cast<const std::byte*>(mapping_.get()), size_};
  }

 private:
  std::shared_ptr<void> mapping_;
  std::size_t size_ = 0;
};

}  // namespace slant::io
