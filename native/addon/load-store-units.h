// The kinds of load and store unit. A thread is one work-item, SIMD bundle or iteration that passes through a unit.
// Threads leave in the order in which they came, and one whose access is switched off asks for nothing.
#pragma once

#include <memory>
#include <vector>

#include "interconnect.h"

namespace fpgacl {

struct Request {
  Word first;
  uint32_t words;
  // It is narrower than a word, and it stops short of the end of its last word.
  bool isNarrow, endsInWord;
  // The trace skips iterations or work-items just before it, so its jump is none of the kernel's.
  bool followsGap;
  double weight;
};

// Direct-mapped, with one word in a line.
class Cache {
 public:
  // The tags are cleared one a cycle when the kernel starts, and until then every look-up misses.
  explicit Cache(uint32_t lines) : tags_(lines, UINT64_MAX), lines_(lines) {}

  bool hits(Word word, Cycle now) {
    if (now < static_cast<Cycle>(tags_.size())) return false;
    Word& tag = tags_[word % lines_];
    const bool isHit = tag == word;
    tag = word;
    return isHit;
  }

 private:
  std::vector<Word> tags_;
  Divisor lines_;
};

struct UnitContext {
  const Spec& spec;
  Clock& clock;
  Meter& meter;
  Interconnect& interconnect;
  // The one constant cache of the design, once a unit has asked for it.
  std::shared_ptr<Cache> constantCache;
};

class LoadStoreUnit : public Part, protected Port {
 public:
  static std::unique_ptr<LoadStoreUnit> create(UnitContext& context, size_t index, const Part& stage);

  const UnitSpec& spec() const { return spec_; }
  size_t index() const { return index_; }
  // When it can take another thread, or `kNever`, in which case `waiter` is woken later.
  virtual Cycle admitsAt(const Part& /*waiter*/) { return busyUntil_; }
  // Threads are numbered as they enter the stage.
  void accept(uint64_t thread, const Request& request);
  // When the thread's data or acknowledgement is there, or `kNever`, in which case the stage is woken later.
  Cycle readyAt(uint64_t thread);
  // The kernel is over, so nothing is left to merge with.
  virtual void flush() {}

 protected:
  LoadStoreUnit(UnitContext& context, size_t index, const Part& stage, Access access);

  // Gives how many of all the unit's words must have been answered before the thread can leave.
  virtual uint64_t take(const Request& request) = 0;
  void request(Word first, uint32_t words, double weight, bool isPartial = false);
  void answer(Cycle at);
  void arrives(Cycle at) override { answer(at + memory_.readCycles); }
  void granted(const Burst&, Cycle) override {}
  bool startsBurst(Word word) const { return word % burstWords_ == 0; }

  const UnitSpec& spec_;
  const MemorySpec& memory_;
  Clock& clock_;
  Meter& meter_;
  const size_t index_;
  const Divisor burstWords_;
  Cycle busyUntil_ = 0;

 private:
  const Part& stage_;
  // Threads that wait, each with the count that `take` gave.
  Fifo<std::pair<uint64_t, uint64_t>> waiting_;
  // The times of answers that no thread has used yet, and the number of those before them.
  Fifo<Cycle> answers_;
  uint64_t used_ = 0, awaited_ = 0;
  Word lastWord_ = UINT64_MAX;
};

}  // namespace fpgacl
