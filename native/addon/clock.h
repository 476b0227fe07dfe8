// The kernel clock. It steps only the parts that asked to be woken, and skips the cycles in which none did.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace fpgacl {

using Cycle = int64_t;
using Picoseconds = int64_t;

// Later than any real time, with room to add a latency.
constexpr Cycle kNever = INT64_MAX / 4;

// A piece of hardware. It may be stepped earlier than it asked, and must then ask again.
class Part {
 public:
  virtual ~Part() = default;
  virtual void step() = 0;

 private:
  friend class Clock;
  uint32_t rank_ = 0;
};

// A timing wheel with a bit for each part in each slot.
class Clock {
 public:
  Cycle now() const { return now_; }

  // Within a cycle, parts step in the order in which they were added.
  void add(Part& part) {
    part.rank_ = static_cast<uint32_t>(parts_.size());
    parts_.push_back(&part);
  }

  // Call it after the last `add` and before the first `wake`.
  void start() {
    words_ = parts_.size() / 64 + 1;
    due_.assign(kSlots * words_, 0);
  }

  void wake(const Part& part, Cycle at) {
    if (at >= kNever) return;
    const size_t slot = static_cast<size_t>(std::clamp(at, now_, now_ + Cycle{kSlots} - 1)) % kSlots;
    due_[slot * words_ + part.rank_ / 64] |= uint64_t{1} << (part.rank_ % 64);
    used_[slot / 64] |= uint64_t{1} << (slot % 64);
  }

  // Runs the next cycle in which a part is due. Gives the number of steps, which is 0 when none will ever be.
  size_t tick() {
    if (!findUsedSlot()) return 0;
    const size_t slot = static_cast<size_t>(now_) % kSlots;
    const uint64_t bit = uint64_t{1} << (slot % 64);
    size_t steps = 0;
    while (used_[slot / 64] & bit) {
      used_[slot / 64] &= ~bit;
      for (size_t word = 0; word < words_; word++) {
        for (uint64_t& due = due_[slot * words_ + word]; due != 0; steps++) {
          const size_t rank = word * 64 + lowestBit(due);
          due &= due - 1;
          parts_[rank]->step();
        }
      }
    }
    return steps;
  }

 private:
  static constexpr size_t kSlots = 1024;

  // The index of the lowest set bit, by de Bruijn multiplication, which compilers turn into one instruction.
  static size_t lowestBit(uint64_t bits) {
    static constexpr uint8_t kIndex[64] = {0,  1,  48, 2,  57, 49, 28, 3,  61, 58, 50, 42, 38, 29, 17, 4,
                                           62, 55, 59, 36, 53, 51, 43, 22, 45, 39, 33, 30, 24, 18, 12, 5,
                                           63, 47, 56, 27, 60, 41, 37, 16, 54, 35, 52, 21, 44, 32, 23, 11,
                                           46, 26, 40, 15, 34, 20, 31, 10, 25, 14, 19, 9,  13, 8,  7,  6};
    return kIndex[((bits & (~bits + 1)) * 0x03f79d71b4cb0a89) >> 58];
  }

  bool findUsedSlot() {
    for (Cycle at = now_; at < now_ + Cycle{kSlots}; at += 64 - at % 64) {
      const size_t slot = static_cast<size_t>(at) % kSlots;
      if (const uint64_t ahead = used_[slot / 64] >> (slot % 64)) {
        now_ = at + static_cast<Cycle>(lowestBit(ahead));
        return true;
      }
    }
    return false;
  }

  Cycle now_ = 0;
  size_t words_ = 0;
  std::vector<Part*> parts_;
  std::vector<uint64_t> due_;
  std::array<uint64_t, kSlots / 64> used_{};
};

// The parts that wait for something whose time is not known yet.
class Waiters {
 public:
  void add(const Part& part) {
    if (std::find(parts_.begin(), parts_.end(), &part) == parts_.end()) parts_.push_back(&part);
  }

  void wakeAll(Clock& clock, Cycle at) {
    for (const Part* part : parts_) clock.wake(*part, at);
    parts_.clear();
  }

 private:
  std::vector<const Part*> parts_;
};

}  // namespace fpgacl
