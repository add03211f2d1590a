#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "oddsmith/error.hpp"
#include "oddsmith/matrix.hpp"

/// Values as bytes, exactly, between processes of one build. It is no format for files. A struct
/// travels field by field; any other class lists what travels in `auto members()`, with std::tie.
namespace oddsmith::wire {
namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept Scalars = std::ranges::contiguous_range<T> && Scalar<std::ranges::range_value_t<T>>;
template <class T>
concept Nullable = is_a<T, std::optional> || is_a<T, std::shared_ptr>;

struct Anything {
  template <class T>
  operator T() const;  // NOLINT(misc-explicit-constructor): it stands in for any field
};

template <class T, class... Fields>
constexpr std::size_t field_count() {
  if constexpr (requires { T{Fields()..., Anything()}; }) {
    return field_count<T, Fields..., Anything>();
  } else {
    return sizeof...(Fields);
  }
}

template <class T>
auto members_of(T& value) {
  if constexpr (requires { value.members(); }) {
    return value.members();
  } else if constexpr (is_a<T, std::pair>) {
    return std::tie(value.first, value.second);
  } else {
    static_assert(std::is_aggregate_v<T>, "This type needs `members()`.");
    constexpr std::size_t count = field_count<T>();
    // NOLINTBEGIN(bugprone-macro-parentheses): C++20 has no pack of bindings.
#define ODDSMITH_FIELDS(number, ...) \
  if constexpr (count == number) {   \
    auto& [__VA_ARGS__] = value;     \
    return std::tie(__VA_ARGS__);    \
  }
    // NOLINTEND(bugprone-macro-parentheses)
    if constexpr (count == 0) return std::tie();
    ODDSMITH_FIELDS(1, a)
    ODDSMITH_FIELDS(2, a, b)
    ODDSMITH_FIELDS(3, a, b, c)
    ODDSMITH_FIELDS(4, a, b, c, d)
    ODDSMITH_FIELDS(5, a, b, c, d, e)
    ODDSMITH_FIELDS(6, a, b, c, d, e, f)
    ODDSMITH_FIELDS(7, a, b, c, d, e, f, g)
    ODDSMITH_FIELDS(8, a, b, c, d, e, f, g, h)
    ODDSMITH_FIELDS(9, a, b, c, d, e, f, g, h, i)
    ODDSMITH_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
    ODDSMITH_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
    ODDSMITH_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
#undef ODDSMITH_FIELDS
    static_assert(count <= 12, "Add a line above.");
  }
}

}  // namespace detail

class Writer {
 public:
  template <class... Values>
  void write(const Values&... values) {
    (put(values), ...);
  }

  std::string bytes;

 private:
  void copy(const void* data, std::size_t size) {
    bytes.append(static_cast<const char*>(data), size);
  }

  template <class T>
  void put(const T& value) {
    if constexpr (detail::Scalar<T>) {
      copy(&value, sizeof value);
    } else if constexpr (std::is_same_v<T, Matrix>) {
      write(value.rows(), value.columns());
      copy(value.values().data(), value.values().size_bytes());
    } else if constexpr (detail::Scalars<T>) {
      put(value.size());
      copy(value.data(), value.size() * sizeof *value.data());
    } else if constexpr (std::ranges::range<T>) {
      put(value.size());
      for (const auto& entry : value) put(entry);
    } else if constexpr (detail::Nullable<T>) {
      put(static_cast<bool>(value));
      if (value) put(*value);
    } else if constexpr (detail::is_a<T, std::variant>) {
      put(value.index());
      std::visit([this](const auto& held) { this->put(held); }, value);
    } else {
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the members are only read
      std::apply([this](const auto&... all) { this->write(all...); },
                 detail::members_of(const_cast<T&>(value)));
    }
  }
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  /// Into values that are still empty.
  template <class... Values>
  void read(Values&... values) {
    (get(values), ...);
  }

 private:
  void copy(void* data, std::size_t size) {
    if (size > rest_.size()) throw Error("A message between the driver and a worker is cut short.");
    if (size > 0) std::memcpy(data, rest_.data(), size);
    rest_.remove_prefix(size);
  }

  template <class T>
  void get(T& value) {
    if constexpr (detail::Scalar<T>) {
      copy(&value, sizeof value);
    } else if constexpr (std::is_same_v<T, Matrix>) {
      const auto rows = next<std::size_t>();
      value = Matrix(rows, next<std::size_t>());
      copy(value.values().data(), value.values().size_bytes());
    } else if constexpr (detail::Scalars<T>) {
      [[maybe_unused]] const auto size = next<std::size_t>();
      if constexpr (requires { value.resize(size); }) value.resize(size);
      copy(value.data(), value.size() * sizeof *value.data());
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (auto left = next<std::size_t>(); left > 0; --left) {
        get(value[next<typename T::key_type>()]);
      }
    } else if constexpr (std::ranges::range<T>) {
      for (auto left = next<std::size_t>(); left > 0; --left) {
        value.insert(value.end(), next<typename T::value_type>());
      }
    } else if constexpr (detail::is_a<T, std::optional>) {
      if (next<bool>()) get(value.emplace());
    } else if constexpr (detail::is_a<T, std::shared_ptr>) {
      using Held = std::remove_const_t<typename T::element_type>;
      if (next<bool>()) value = std::make_shared<Held>(next<Held>());
    } else if constexpr (detail::is_a<T, std::variant>) {
      get_alternative<0>(value, next<std::size_t>());
    } else {
      std::apply([this](auto&... all) { this->read(all...); }, detail::members_of(value));
    }
  }

  template <std::size_t candidate, class Variant>
  void get_alternative(Variant& value, std::size_t index) {
    if (index == candidate) {
      get(value.template emplace<candidate>());
    } else if constexpr (candidate + 1 < std::variant_size_v<Variant>) {
      get_alternative<candidate + 1>(value, index);
    }
  }

  std::string_view rest_;
};

template <class... Values>
std::string bytes_of(const Values&... values) {
  Writer writer;
  writer.write(values...);
  return std::move(writer.bytes);
}

}  // namespace oddsmith::wire
