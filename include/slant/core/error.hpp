#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace slant {

/// The base of everything Slant throws. The message is written for the person running the program.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller misused an interface: an option out of range, or shapes that disagree.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// Data cannot be used: it is malformed, past a limit, or leaves nothing to work on.
class DataError : public Error {
 public:
  using Error::Error;
};

/// A GPU or one of its libraries failed, or there is none.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// A GPU has too little memory for the work. It can still be used for smaller work.
class DeviceMemoryError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// Joins streamable parts into a message.
template <class... Parts>
[[nodiscard]] std::string message(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return std::move(text).str();
}

namespace detail {
template <class Exception, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw Exception(message(parts...));
}
}  // namespace detail

/// Throws `Exception`, with the parts as its message, unless the condition holds.
template <class Exception = InvalidArgument, class... Parts>
void require(bool condition, const Parts&... parts) {
  // Decaying string literals keeps one copy of `fail` for messages of every length.
  if (!condition) [[unlikely]]
    detail::fail<Exception, std::decay_t<const Parts>...>(parts...);
}

}  // namespace slant
