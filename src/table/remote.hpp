#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <typeinfo>
#include <vector>

#include "base/wire.hpp"
#include "oddsmith/table.hpp"

/// The one way by which a pass reaches rows that lie in other processes.
namespace oddsmith {

/// What a pass reads, such as a table or a design. A specialisation has `table_of(subject)`,
/// `write(writer, subject)`, and `read(reader, piece)`, which binds it to a worker's rows.
template <class Subject>
struct Shipping;

template <>
struct Shipping<Table> {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a view, as for every other subject.
  static const Table& table_of(const Table& table) { return table; }
  static void write(wire::Writer& /*writer*/, const Table& /*table*/) {}
  static Table read(wire::Reader& /*reader*/, const Table& piece) { return piece; }
};

namespace remote {

/// A pass by name, with its subject and arguments.
struct Call {
  std::string pass;
  std::string arguments;
};

/// A worker's sums for one call.
class Total {
 public:
  virtual ~Total() = default;
  virtual void add(wire::Reader arguments, const Table& piece) = 0;
  virtual std::string bytes() const = 0;
};

/// Lets workers find a pass. Returns its name.
const char* enrol(const char* name, std::unique_ptr<Total> (*start)());
std::unique_ptr<Total> start_total(const std::string& name);

/// The sums of each partition that has rows, in order. Throws the first partition's InputError.
std::vector<std::string> send(const Table& table, Call call);

template <class Parameter>
using Stored = std::conditional_t<std::is_same_v<Parameter, std::span<const double>>,
                                  std::vector<double>, std::remove_cvref_t<Parameter>>;

template <auto sum, auto merge>
class NamedPass;

template <class Sums, class Subject, class... Parameters,
          Sums (*sum)(const Subject&, Parameters...), auto merge>
class NamedPass<sum, merge> final : public Total {
 public:
  static Sums run(const Subject& subject, Parameters... arguments) {
    const Table& table = Shipping<Subject>::table_of(subject);
    if (!table.partitions) return sum(subject, arguments...);
    wire::Writer writer;
    Shipping<Subject>::write(writer, subject);
    writer.write(arguments...);
    NamedPass all;
    for (const std::string& part : send(table, {name, std::move(writer.bytes)})) {
      all.absorb(wire::Reader(part).next<Sums>());
    }
    return std::move(all.sums_).value();
  }

  void add(wire::Reader arguments, const Table& piece) override {
    const Subject subject = Shipping<Subject>::read(arguments, piece);
    // Braces read them from left to right.
    const std::tuple<Stored<Parameters>...> stored{arguments.next<Stored<Parameters>>()...};
    absorb(std::apply([&](const auto&... each) { return sum(subject, each...); }, stored));
  }

  std::string bytes() const override { return wire::bytes_of(sums_.value()); }

 private:
  void absorb(Sums more) {
    if (sums_) {
      std::invoke(merge, *sums_, more);
    } else {
      sums_ = std::move(more);
    }
  }

  static std::unique_ptr<Total> start() { return std::make_unique<NamedPass>(); }
  // Set as the program loads, and so in the workers too.
  // NOLINTNEXTLINE(bugprone-throwing-static-initialization)
  static inline const char* const name = enrol(typeid(NamedPass).name(), start);

  std::optional<Sums> sums_;
};

}  // namespace remote

/// Calls `sum(subject, arguments...)`. If the subject's rows are elsewhere, the workers call it on
/// each piece of them, and `merge(left, right)` adds up what they return, in the order of the rows.
template <auto sum, auto merge>
inline constexpr auto& over_all_rows = remote::NamedPass<sum, merge>::run;

/// Refuses a partitioned table as reading a batch would, before memory is set aside for its rows.
inline void require_local(const Table& table) {
  if (table.partitions) table.batch(0);
}

/// `parallel_for`, for tasks that take passes over a table. If its rows are elsewhere, the tasks go
/// in step, so that their passes share requests.
void side_by_side(const Table& table, std::size_t count,
                  const std::function<void(std::size_t)>& task);

}  // namespace oddsmith
