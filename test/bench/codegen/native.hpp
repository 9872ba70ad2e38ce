#pragma once

#include <string>

namespace bench {

/// Source that gcc has compiled, loaded into this process.
class Native {
 public:
  Native(const std::string& source, const std::string& flags);
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;
  ~Native();

  template <class Function>
  [[nodiscard]] Function* function(const std::string& name) const {
    return reinterpret_cast<Function*>(address(name));
  }

 private:
  [[nodiscard]] void* address(const std::string& name) const;

  void* library_;
};

}  // namespace bench
