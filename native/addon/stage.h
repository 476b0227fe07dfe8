// A stretch of pipeline that keeps its threads in order: load and store units side by side, and then plain logic.
#pragma once

#include <memory>
#include <vector>

#include "load-store-units.h"
#include "thread.h"

namespace fpgacl {

class ComputeUnit;

class Stage : public Part {
 public:
  Stage(ComputeUnit& owner, UnitContext& context, const OpSpec& spec);

  void connectUnits();
  // Whether it takes a thread in this cycle. If not, `source` is woken when it may.
  bool admits(const Part& source);
  void push(Thread& thread);
  void step() override;
  void flush();
  // How long the thread at its end has been ready to leave.
  Cycle heldCycles() const { return clock_.now() - readyAt_; }

 private:
  struct Entry {
    Thread* thread;
    Cycle enteredAt, earliestExit;
  };

  struct Attachment {
    std::unique_ptr<LoadStoreUnit> unit;
    // The SIMD lanes that it serves.
    uint32_t first, last;
  };

  bool requestOf(const Attachment& attached, const Thread& thread, Request& request) const;
  Cycle findExit();
  void chargeStall(const LoadStoreUnit& unit, Cycle cycles, double weight);

  ComputeUnit& owner_;
  const Spec& design_;
  const OpSpec& spec_;
  Clock& clock_;
  Meter& meter_;
  std::vector<Attachment> units_;
  // The units that threads wait for, and the cycles that those take at best and with idle memory.
  std::vector<LoadStoreUnit*> awaited_;
  Cycle minCycles_ = 0, nominalCycles_ = 0;
  Fifo<Entry> queue_;
  uint64_t entered_ = 0;
  Cycle nextEntry_ = 0, nextExit_ = 0, readyAt_ = kNever;
  // The unit that has been refusing threads, and since when.
  const LoadStoreUnit* refusing_ = nullptr;
  Cycle refusingSince_ = 0;
  Waiters waiters_;
};

}  // namespace fpgacl
