// The way from load and store units to DRAM and back: token rings, an arbiter at each bank, and the blocks that put
// read data back in order.
#pragma once

#include <deque>
#include <vector>

#include "dram.h"
#include "fifo.h"
#include "meter.h"

namespace fpgacl {

// A word's address. The top bits hold its bank plus 1, or 0 if the buffer is interleaved.
using Word = uint64_t;
constexpr int kBankShift = 56;

enum class Access { kRead, kWrite, kAtomic };

struct Burst {
  Word first;
  uint32_t words;
  double weight;
  // It is a lone word, of which only some bytes are written.
  bool isPartial = false;
};

class Interconnect;
class Reorder;

// The memory side of a load or store unit.
class Port {
 public:
  Port(Interconnect& interconnect, Access access);
  virtual ~Port() = default;

 protected:
  void send(Burst burst);
  size_t queuedBursts() const { return bursts_.size(); }
  // The ring has taken the oldest burst. The last word of a write has left by `at`.
  virtual void granted(const Burst& burst, Cycle at) = 0;
  // The time of the next word of read data is known.
  virtual void arrives(Cycle at) = 0;

 private:
  friend class Ring;
  friend class Reorder;
  friend class Bank;
  Interconnect& interconnect_;
  const Access access_;
  Fifo<Burst> bursts_;
  Cycle freeAt_ = 0;
  Reorder* reorder_ = nullptr;
};

class Bank;

// Hands read data back in the order in which it was asked for, one word a cycle.
class Reorder {
 public:
  // Gives the ticket with which the read is completed.
  uint64_t expect(Port& port, Bank& bank, uint32_t words);
  void complete(uint64_t ticket, Picoseconds first, Picoseconds each, Picoseconds period);

 private:
  struct Read {
    Port* port;
    Bank* bank;
    uint32_t words;
    Picoseconds first, each;
  };
  Fifo<Read> reads_;
  uint64_t delivered_ = 0;
  Cycle last_ = 0;
};

// One bank of global memory: a queue for reads, one for writes, which go first, and the controller behind a bridge.
class Bank : public Part {
 public:
  Bank(const Spec& spec, Clock& clock, Meter& meter, size_t index);

  // When there will be room for a burst, or `kNever`, in which case the ring is woken later.
  Cycle roomAt(Access access, uint32_t words, const Part& ring);
  void take(Port& port, const Burst& burst, uint64_t word);
  // The last word of a read has been handed back.
  void returned(uint32_t words, Cycle at);
  void step() override;
  Cycle idleAt() const { return dram_.busFreeAt() / spec_.period; }

 private:
  struct Request {
    Port* port;
    Burst burst;
    uint64_t ticket;
  };

  Cycle bridgeRoomAt(bool isWrite) const;
  Dram::Service serve(const Burst& burst, bool isWrite, Picoseconds arrival);
  void read(const Request& request);

  const Spec& spec_;
  Clock& clock_;
  Meter& meter_;
  const size_t index_;
  Dram dram_;
  Fifo<Request> reads_, writes_;
  Fifo<std::pair<Cycle, uint32_t>> returns_;
  uint32_t pendingReadWords_ = 0, queuedWriteWords_ = 0;
  Cycle freeAt_ = 0;
  // When the data path back to the kernel, one word a kernel cycle, is free.
  Picoseconds returnFreeAt_ = 0;
  // The atomics that the handler tracks: their words, and when they are written back.
  Fifo<std::pair<Word, Picoseconds>> atomics_;
  Waiters rings_;
};

// Ports take turns. One whose bank has no room keeps the token, and so holds up the others.
class Ring : public Part {
 public:
  Ring(Interconnect& interconnect, const Spec& spec, Clock& clock)
      : interconnect_(interconnect), spec_(spec), clock_(clock) {}

  void join(Port& port);
  void step() override;

 private:
  Interconnect& interconnect_;
  const Spec& spec_;
  Clock& clock_;
  Fifo<Port*> waiting_;
  uint32_t granted_ = 0;
  Cycle freeAt_ = 0;
};

class Interconnect {
 public:
  Interconnect(const Spec& spec, Clock& clock, Meter& meter);

  // Adds the parts to the clock. They come after the pipeline, so that a request can leave in the cycle it is made.
  void connect(Clock& clock);
  Ring& ringOf(Access access, Word word);
  Bank& bankOf(Word word) { return banks_[bankIndex(word)]; }
  uint64_t withinBank(Word word) const;
  Reorder& reorderForNewPort();
  Cycle idleAt() const;

 private:
  size_t bankIndex(Word word) const;

  const MemorySpec& spec_;
  const Divisor stripeWords_, bankCount_;
  std::deque<Bank> banks_;
  std::deque<Ring> readRings_, writeRings_;
  std::deque<Reorder> reorders_;
};

}  // namespace fpgacl
