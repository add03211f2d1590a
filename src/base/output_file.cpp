#include "oddsmith/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <random>
#include <system_error>
#include <utility>

#include "base/text.hpp"
#include "oddsmith/error.hpp"

namespace oddsmith {
namespace {

namespace fs = std::filesystem;

std::string cannot_write(const fs::path& path) {
  return fmt::format("Cannot write {}: {}.", quote(path.string()),
                     std::generic_category().message(errno));
}

/// Follows links, also to a file that does not exist yet.
fs::path link_target(fs::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40 && fs::is_symlink(path, error); ++hops) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

fs::path spare_name(const fs::path& beside) {
  std::random_device random;
  return beside.parent_path() / fmt::format(".oddsmith-{:08x}{:08x}", random(), random());
}

/// A file without a name vanishes however the process ends. Not every file system has them.
int open_unnamed([[maybe_unused]] const fs::path& folder) {
#ifdef O_TMPFILE
  if (::access("/proc/self/fd", X_OK) == 0) {
    return ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  }
#endif
  return -1;
}

/// Puts off interruptions for the moment in which the file has a temporary name.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;

 private:
  sigset_t before_{};
};

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  struct stat existing{};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  direct_ = exists && !S_ISREG(existing.st_mode);
  if (direct_) {
    descriptor_ = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (exists ? ::access(path.c_str(), W_OK) == 0 : errno == ENOENT && !path.empty()) {
    path_ = link_target(path);
    descriptor_ = open_unnamed(fs::absolute(path_).parent_path());
    if (descriptor_ < 0) {
      temporary_ = spare_name(path_);
      const mode_t mode = exists ? 0600 : 0666;
      descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
  }
  if (descriptor_ < 0) throw InputError(cannot_write(path));
  if (exists && !direct_) {
    // Permissions meant for one group must not pass to another.
    const bool same_group = ::fchown(descriptor_, existing.st_uid, existing.st_gid) == 0 ||
                            ::fchown(descriptor_, -1, existing.st_gid) == 0;
    ::fchmod(descriptor_, existing.st_mode & (same_group ? 0777U : 0707U));
  }
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw Error(cannot_write(path_));
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::commit() {
  const auto check = [&](int status) {
    if (status != 0) throw Error(cannot_write(path_));
  };
  // Only a file that replaces another can lose anything in a power cut.
  if (!direct_ && ::access(path_.c_str(), F_OK) == 0) check(::fsync(descriptor_));
  const SignalsHeld held;
  if (!direct_ && temporary_.empty()) {
    const fs::path name = spare_name(path_);
    check(::linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", descriptor_).c_str(), AT_FDCWD,
                   name.c_str(), AT_SYMLINK_FOLLOW));
    temporary_ = name;
  }
  check(::close(std::exchange(descriptor_, -1)));
  if (!direct_) check(::rename(temporary_.c_str(), path_.c_str()));
  temporary_.clear();
}

}  // namespace oddsmith
