// One memory controller and its DRAM chips. It leaves rows open, and a request may overtake those in its queue that
// still wait for a row, as in a first-ready, first-come scheduler.
#pragma once

#include <array>
#include <vector>

#include "divisor.h"
#include "spec.h"

namespace fpgacl {

class Dram {
 public:
  struct Service {
    // When the first word is on the bus, and the time of each word.
    Picoseconds start, word;
    // Bus time lost to this request beyond its words: rows, turns and refresh. Negative where it fills a gap.
    Picoseconds overhead;
    bool missedRow;
  };

  explicit Dram(const DramSpec& spec);

  // `word` counts within this controller's memory. A request lies in one row.
  Service serve(uint64_t word, uint32_t words, bool isWrite, bool isPartial, Picoseconds arrival);
  Picoseconds busFreeAt() const { return queue_.empty() ? served_.end : queue_.back().end; }

 private:
  static constexpr uint64_t kNoRow = UINT64_MAX;

  struct Bank {
    uint64_t row = kNoRow;
    Picoseconds readyAt = 0, prechargeAt = 0;
  };

  // A request's turn on the data bus.
  struct Turn {
    Picoseconds start, end;
    uint32_t words;
    bool isWrite;
    // The row that later requests may join it in.
    uint64_t row;
  };

  Picoseconds admit(Picoseconds arrival);
  void refresh(Picoseconds now);
  void activate(Bank& bank, uint64_t row, Picoseconds seen);
  Picoseconds reserve(Turn turn, Picoseconds lead);

  const DramSpec& spec_;
  const Divisor rowWords_, openRows_;
  std::vector<Bank> banks_;
  // In the order of the bus, with the last one that has left the queue.
  std::vector<Turn> queue_;
  Turn served_{0, 0, 0, false, kNoRow};
  uint32_t queuedWords_ = 0;
  // When the last four rows were opened.
  std::array<Picoseconds, 4> activated_;
  size_t nextActivated_ = 0;
  Picoseconds seen_ = 0, refreshAt_;
};

}  // namespace fpgacl
