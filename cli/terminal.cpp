#include "terminal.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "oddsmith/error.hpp"

namespace oddsmith::cli {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::string_view erase_line = "\r\x1b[K";
bool progress_shown = false;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool understands_escapes(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

/// There is nowhere to report a failure of this.
void write_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void erase_progress() {
  if (std::exchange(progress_shown, false)) write_error(erase_line);
}

[[noreturn]] void fail_to_write() {
  throw Error(fmt::format("Cannot write the output: {}.", std::generic_category().message(errno)));
}

}  // namespace

void write_output(std::string_view bytes) {
  erase_progress();
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() ||
      std::fflush(stdout) != 0) {
    fail_to_write();
  }
}

void write_message(std::string_view label, std::string_view message) {
  erase_progress();
  // An error in a formula ends in two lines of their own: the formula, and a caret below it.
  std::string pointer;
  for (int lines = message.ends_with(" ^") ? 2 : 0; lines > 0; --lines) {
    const std::size_t end = message.rfind('\n');
    if (end == std::string_view::npos) break;
    pointer.insert(0, '\n' + printable(message.substr(end + 1)));
    message = message.substr(0, end);
  }
  write_error(fmt::format("{}: {}{}\n", label, printable(message), pointer));
}

void write_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) write_message("Note", note);
}

bool messages_join_output() {
  struct stat output{};
  struct stat messages{};
  return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &messages) == 0 &&
         output.st_dev == messages.st_dev && output.st_ino == messages.st_ino;
}

Style output_style() {
  return {.color = understands_escapes(STDOUT_FILENO) && environment("NO_COLOR").empty(),
          .terminal = isatty(STDOUT_FILENO) != 0};
}

void show_progress(std::string_view stage) {
  static const bool wanted = understands_escapes(STDERR_FILENO);
  static const Clock::time_point start = Clock::now();
  static Clock::time_point next = start + 700ms;
  if (!wanted || Clock::now() < next) return;
  next = Clock::now() + 100ms;
  const std::chrono::duration<double> elapsed = Clock::now() - start;
  // The cursor ends at the line's start, so that whatever is written next covers the line.
  write_error(fmt::format("{}{:.30}... {:.1f} s\r", erase_line,
                          printable(stage.empty() ? "Working" : stage), elapsed.count()));
  progress_shown = true;
}

void finish() {
  erase_progress();
  // Some file systems report a failed write only on closing.
  if (std::fclose(stdout) != 0 && errno != EBADF) fail_to_write();
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace oddsmith::cli
