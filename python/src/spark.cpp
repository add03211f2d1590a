#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <memory>

#include "binding.hpp"
#include "oddsmith/partitions.hpp"

namespace oddsmith::python {
namespace {

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

Transport transport_of(nb::callable send) {
  // The core copies and drops a transport without the interpreter's lock.
  const std::shared_ptr<nb::callable> shared(new nb::callable(std::move(send)), [](auto* last) {
    const nb::gil_scoped_acquire lock;
    delete last;
  });
  return [shared](const std::string& request) {
    const nb::gil_scoped_acquire lock;
    std::vector<std::string> replies;
    for (const nb::handle reply : (*shared)(nb::bytes(request.data(), request.size()))) {
      replies.emplace_back(view_of(nb::cast<nb::bytes>(reply)));
    }
    return replies;
  };
}

}  // namespace

void bind_partitions(nb::module_& module) {
  module.def("partitioned_table", [](nb::callable send, const std::vector<std::string>& names) {
    Transport transport = transport_of(std::move(send));
    const Unlocked unlocked;
    return partitioned_table(std::move(transport), names);
  });
  nb::class_<PartitionWorker>(module, "PartitionWorker")
      .def("__init__",
           [](PartitionWorker* place, const nb::bytes& request, std::size_t partition) {
             new (place) PartitionWorker(view_of(request), partition);
           })
      .def("read", &PartitionWorker::read, nb::call_guard<Unlocked>())
      .def("reply", [](const PartitionWorker& worker) {
        const std::string reply = worker.reply();
        return nb::bytes(reply.data(), reply.size());
      });
}

}  // namespace oddsmith::python
