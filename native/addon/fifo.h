// A queue in one growing ring of memory. The simulation spends much of its time here, and std::deque is slower.
#pragma once

#include <cstddef>
#include <vector>

namespace fpgacl {

template <typename T>
class Fifo {
 public:
  bool empty() const { return head_ == tail_; }
  size_t size() const { return tail_ - head_; }
  T& operator[](size_t position) { return items_[(head_ + position) & mask_]; }
  T& front() { return (*this)[0]; }
  T& back() { return (*this)[size() - 1]; }
  void pop(size_t count = 1) { head_ += count; }

  void push(T item) {
    if (size() > mask_) grow();
    items_[tail_++ & mask_] = item;
  }

 private:
  void grow() {
    const size_t count = size();
    std::vector<T> larger(2 * count);
    for (size_t position = 0; position < count; position++) larger[position] = (*this)[position];
    items_.swap(larger);
    head_ = 0;
    tail_ = count;
    mask_ = 2 * count - 1;
  }

  std::vector<T> items_ = std::vector<T>(4);
  size_t head_ = 0, tail_ = 0, mask_ = 3;
};

}  // namespace fpgacl
