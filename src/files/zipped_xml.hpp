#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "files/input.hpp"

struct zip;

namespace oddsmith::files {

/// An element's name and attributes, all without their namespace prefixes.
class XmlElement {
 public:
  XmlElement(const char* qualified_name, const char** attributes);

  /// Empty if there is none.
  std::string_view attribute(std::string_view wanted) const;

  std::string_view name;

 private:
  const char** attributes_;
};

class XmlListener {
 public:
  virtual ~XmlListener() = default;

  virtual void open(const XmlElement& element) = 0;
  virtual void close(std::string_view /*name*/) {}
  virtual void text(std::string_view /*text*/) {}

  /// Set it to end the reading.
  bool done = false;
};

/// A zip archive of XML documents, as a workbook is.
class ZippedXml {
 public:
  explicit ZippedXml(Input input);

  bool has(const std::string& part) const;
  /// Refuses a part that unpacks to more than `limit` bytes.
  void read(const std::string& part, std::size_t limit, XmlListener& listener) const;
  [[noreturn]] void refuse(std::string_view reason) const;
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  std::shared_ptr<zip> archive_;
};

}  // namespace oddsmith::files
