#pragma once

namespace mtvm::core {

// When it ends, gives a variable the value that it had when it began.
template <class Value>
class Restorer {
 public:
  explicit Restorer(Value& variable) : variable_(variable), saved_(variable) {}
  Restorer(const Restorer&) = delete;
  Restorer& operator=(const Restorer&) = delete;
  ~Restorer() { variable_ = saved_; }

 private:
  Value& variable_;
  Value saved_;
};

}  // namespace mtvm::core
