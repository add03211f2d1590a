#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oddsmith/document.hpp"

// Everything that reaches standard output and standard error.

namespace oddsmith::cli {

/// Throws Error if the bytes cannot be written.
void write_output(std::string_view bytes);
/// A line on standard error. The message is escaped.
void write_message(std::string_view label, std::string_view message);
void write_notes(const std::vector<std::string>& notes);
/// Whether standard error goes where standard output does, as on a terminal.
bool messages_join_output();

Style output_style();

/// For a ProgressScope: shows the stage and the time on standard error, if that is a terminal and
/// the work has lasted a while. Any other writing erases the line.
void show_progress(std::string_view stage);

/// Ends the process with success, without the time that freeing large tables would take.
[[noreturn]] void finish();

}  // namespace oddsmith::cli
