// One memory controller and its DRAM chips. It serves requests in order and leaves rows open, but looks far enough
// down its queue to open a row in one DRAM bank while another is in use.
#pragma once

#include <array>
#include <vector>

#include "spec.h"

namespace fpgacl {

class Dram {
 public:
  struct Service {
    // When the first word is on the bus, and the time of each word.
    Picoseconds start, word;
    // Bus time lost to this request beyond its words: rows, turns and refresh.
    Picoseconds overhead;
    bool missedRow;
  };

  explicit Dram(const DramSpec& spec);

  // `word` counts within this controller's memory. A request lies in one row.
  Service serve(uint64_t word, uint32_t words, bool isWrite, bool isPartial, Picoseconds arrival);
  Picoseconds busFreeAt() const { return busFreeAt_; }

 private:
  struct Bank {
    uint64_t row = UINT64_MAX;
    Picoseconds prechargeAt = 0;
  };

  Picoseconds refresh(Picoseconds start);
  Picoseconds activate(Bank& bank, uint64_t row, Picoseconds seen);

  const DramSpec& spec_;
  std::vector<Bank> banks_;
  // When each of the last `queueWords` words left the queue, and when the last four rows were opened.
  std::vector<Picoseconds> served_;
  std::array<Picoseconds, 4> activated_;
  size_t nextServed_ = 0, nextActivated_ = 0;
  Picoseconds busFreeAt_ = 0, refreshAt_;
  bool wasWrite_ = false;
};

}  // namespace fpgacl
