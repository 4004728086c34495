#pragma once

#include <unistd.h>

#include <utility>

namespace clprintf2vk {

/// Owns a file descriptor. A negative one is the result of a failed call.
class FileHandle {
 public:
  explicit FileHandle(int number = -1) : number_(number) {}
  FileHandle(FileHandle&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileHandle& operator=(FileHandle&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileHandle() { Close(); }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }

  /// False if the system reports a write that failed late, as network file systems do.
  bool Close() { return number_ < 0 || close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

}  // namespace clprintf2vk
