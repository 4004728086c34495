#include "runner/platform/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <list>
#include <random>

#include "clprintf2vk/fail.h"
#include "runner/platform/system_call.h"

namespace clprintf2vk {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void FailToRead(std::string_view name) {
  Fail(ErrorCode::kSystem, "cannot read {}: {}", name, std::strerror(errno));
}

[[noreturn]] void FailToWrite(std::string_view name, int cause = errno) {
  Fail(ErrorCode::kSystem, "cannot write {}: {}", name, std::strerror(cause));
}

/// Whether the last call, which failed, only needs to be made again.
bool AwaitRetry(int file, short events) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd request{file, events, 0};
  poll(&request, 1, -1);
  return true;
}

/// Whether the path names something that cannot be replaced by renaming.
bool IsStream(const std::string& path) {
  if (path == kStandardStream || path == "/dev/stdout" || path.starts_with("/dev/fd/")) return true;
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

void WriteStream(const OutputFile& file) {
  if (file.path == kStandardStream) {
    WriteAll(STDOUT_FILENO, "standard output", file.bytes);
    return;
  }
  const FileHandle stream(open(file.path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!stream) FailToWrite(file.path);
  WriteAll(stream.get(), file.path, file.bytes);
}

/// The file that the path leads to, so that a symbolic link is written through and not replaced.
fs::path Resolve(const std::string& path) {
  if (path.empty()) FailToWrite("''", ENOENT);
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (error) FailToWrite(path, error.value());
  return target;
}

/// Holds back the signals that end a program, so that they cannot strand a temporary file.
class SignalHold {
 public:
  SignalHold() {
    sigset_t held;
    sigemptyset(&held);
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&held, number);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  SignalHold(const SignalHold&) = delete;
  ~SignalHold() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// A temporary file beside its target, which is removed unless it is committed.
class StagedFile {
 public:
  explicit StagedFile(std::string path) : path_(std::move(path)), target_(Resolve(path_)) {
    temporary_ = target_.parent_path() /
                 fmt::format(".clprintf2vk-{}-{:08x}", getpid(), std::random_device()());
    file_ = FileHandle(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file_) FailToWrite(path_);
    struct stat replaced{};
    if (stat(target_.c_str(), &replaced) == 0) fchmod(file_.get(), replaced.st_mode & 0777);
  }
  StagedFile(const StagedFile&) = delete;
  ~StagedFile() { unlink(temporary_.c_str()); }

  void Write(std::string_view bytes) {
    WriteAll(file_.get(), path_, bytes);
    if (!file_.Close()) FailToWrite(path_);
  }

  void Commit() const {
    if (rename(temporary_.c_str(), target_.c_str()) != 0) FailToWrite(path_);
  }

 private:
  std::string path_;
  fs::path target_;
  fs::path temporary_;
  FileHandle file_;
};

/// `bytes` start with a byte-order mark.
std::string Utf16ToUtf8(std::string_view bytes) {
  constexpr char16_t kSwappedMark = 0xFFFE;
  if (bytes.size() % 2 != 0)
    Fail(ErrorCode::kInvalidData, "the text is UTF-16, and ends inside a character");
  std::u16string units(bytes.size() / 2, 0);
  std::memcpy(units.data(), bytes.data(), bytes.size());
  if (units[0] == kSwappedMark) {
    for (char16_t& unit : units) unit = __builtin_bswap16(unit);
  }
  try {
    // A path is the one transcoder of the standard library that is not deprecated.
    return fs::path(units).string();
  } catch (const fs::filesystem_error&) {
    Fail(ErrorCode::kInvalidData, "the text is not valid UTF-16");
  }
}

}  // namespace

std::string ExtensionOf(const std::string& path) {
  std::string extension = fs::path(path).extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

std::string ReadFile(const std::string& path, uint64_t limit) {
  if (path == kStandardStream) return ReadAll(STDIN_FILENO, "standard input", limit);
  const FileHandle file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) FailToRead(path);
  return ReadAll(file.get(), path, limit);
}

std::string ReadAll(int file, std::string_view name, uint64_t limit) {
  constexpr uint64_t kFirstPipeRead = 1 << 16;
  struct stat status{};
  if (fstat(file, &status) != 0) FailToRead(name);
  const uint64_t known_size = S_ISREG(status.st_mode) ? status.st_size : 0;
  std::string bytes;
  size_t size = 0;
  while (std::max<uint64_t>(size, known_size) <= limit) {
    if (size == bytes.size()) {
      // One spare byte lets the read that finds the end do so without growing the string.
      const uint64_t room = size < known_size ? known_size + 1 : std::max(2 * size, kFirstPipeRead);
      bytes.resize(std::min(room, limit + 1));
    }
    const ssize_t count = read(file, bytes.data() + size, bytes.size() - size);
    if (count == 0) {
      bytes.resize(size);
      return bytes;
    }
    if (count > 0) size += count;
    if (count < 0 && !AwaitRetry(file, POLLIN)) FailToRead(name);
  }
  Fail(ErrorCode::kLimitExceeded, "{} is larger than the limit of {} bytes", name, limit);
}

std::string DecodeText(std::string bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) bytes = Utf16ToUtf8(bytes);
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

bool WriteAll(int file, std::string_view name, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EPIPE) {
      return false;
    } else if (!AwaitRetry(file, POLLOUT)) {
      FailToWrite(name);
    }
  }
  return true;
}

FileHandle MemoryFile() {
  return FileHandle(CheckSystem(memfd_create("clprintf2vk", MFD_CLOEXEC), "memfd_create"));
}

bool IsSameFile(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty() || IsStream(a) || IsStream(b)) return false;
  std::error_code error;
  return fs::weakly_canonical(fs::absolute(a), error) ==
             fs::weakly_canonical(fs::absolute(b), error) &&
         !error;
}

void CheckWritable(const std::string& path) {
  if (IsStream(path)) return;
  const fs::path target = Resolve(path);
  std::error_code ignored;
  if (fs::is_directory(target, ignored)) FailToWrite(path, EISDIR);
  if (access(target.parent_path().c_str(), W_OK) != 0) FailToWrite(path);
  if (access(target.c_str(), W_OK) != 0 && errno != ENOENT) FailToWrite(path);
}

void WriteFiles(std::span<const OutputFile> files) {
  // Streams go first: they can block for ever, which must not happen while signals are held.
  for (const OutputFile& file : files) CheckWritable(file.path);
  for (const OutputFile& file : files) {
    if (IsStream(file.path)) WriteStream(file);
  }
  const SignalHold hold;
  std::list<StagedFile> staged;
  for (const OutputFile& file : files) {
    if (!IsStream(file.path)) staged.emplace_back(file.path).Write(file.bytes);
  }
  for (const StagedFile& file : staged) file.Commit();
}

}  // namespace clprintf2vk
