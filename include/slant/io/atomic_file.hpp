#pragma once

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <ostream>
#include <streambuf>
#include <vector>

#include "slant/io/file.hpp"

namespace slant::io {

/// A file that appears under its name only when it is whole and on disk. Without `commit` nothing is left behind,
/// and an older file of that name stays. A failed write, as on a full disk, throws `IoError` from the stream.
class AtomicFile : private std::streambuf {
 public:
  explicit AtomicFile(std::filesystem::path path) : path_(std::move(path)), buffer_(std::size_t{1} << 16U) {
    static std::atomic<std::size_t> serial = 0;
    while (descriptor_ < 0) {
      temporary_ = path_.parent_path() / message(".slant-", ::getpid(), "-", serial++, ".tmp");
      descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      if (descriptor_ < 0 && errno != EEXIST) fail_with_errno("write", path_);
    }
    setp(buffer_.data(), buffer_.data() + buffer_.size());
    stream_.exceptions(std::ios::badbit);
  }
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile() override {
    ::close(descriptor_);
    if (!committed_) ::unlink(temporary_.c_str());
  }

  [[nodiscard]] std::ostream& stream() { return stream_; }

  /// Under another name in the same folder.
  void commit_as(const std::filesystem::path& name) {
    path_.replace_filename(name);
    commit();
  }

  void commit() {
    require<IoError>(stream_.good(), "cannot finish ", path_.string(), ": an earlier write to it failed");
    drain();
    if (::fsync(descriptor_) != 0 || std::rename(temporary_.c_str(), path_.c_str()) != 0)
      fail_with_errno("write", path_);
    committed_ = true;
  }

 private:
  int_type overflow(int_type next) override {
    drain();
    if (next != traits_type::eof()) sputc(traits_type::to_char_type(next));
    return traits_type::not_eof(next);
  }

  void drain() {
    for (const char* next = pbase(); next < pptr();) {
      const auto count = ::write(descriptor_, next, static_cast<std::size_t>(pptr() - next));
      if (count >= 0)
        next += count;
      else if (errno != EINTR)
        fail_with_errno("write", path_);
    }
    setp(pbase(), epptr());
  }

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::vector<char> buffer_;
  std::ostream stream_{this};
  int descriptor_ = -1;
  bool committed_ = false;
};

using StreamWriter = std::function<void(std::ostream&)>;

/// Writes a whole file atomically.
inline void write_file(const std::filesystem::path& path, const StreamWriter& writer) {
  AtomicFile file(path);
  writer(file.stream());
  file.commit();
}

}  // namespace slant::io
