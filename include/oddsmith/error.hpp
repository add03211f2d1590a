#pragma once

#include <stdexcept>

namespace oddsmith {

/// The base of every error that oddsmith raises on purpose. The message is written for users.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bad data, a bad formula, or options that make no sense together.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The solver could not reach an answer that it can vouch for.
class ConvergenceError : public Error {
 public:
  using Error::Error;
};

}  // namespace oddsmith
