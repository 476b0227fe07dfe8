#include "load-store-units.h"

namespace fpgacl {
namespace {

// A load's time-out and limit on threads end a burst only while fewer bursts than this wait for the ring.
constexpr size_t kNearlyEmpty = 3;

// Gathers requests for the same or the next word into a burst, which never crosses a multiple of the longest burst.
class Coalescing : public LoadStoreUnit {
 protected:
  using LoadStoreUnit::LoadStoreUnit;

  bool isOpen() const { return open_.words > 0; }
  bool endsAt(Word word) const { return isOpen() && word == open_.first + open_.words - 1; }

  void add(Word word, double weight) {
    if (isOpen() && (word != open_.first + open_.words || startsBurst(word))) close();
    if (!isOpen()) open_ = {word, 0, 0};
    open_.words++;
    open_.weight += weight;
    words_++;
  }

  void close() {
    request(open_.first, open_.words, open_.weight / open_.words, open_.words == 1 && open_.isPartial);
    open_.words = 0;
    threads_ = 0;
    closedAt_ = clock_.now();
  }

  // Asks for a step at the time-out, unless an earlier one is due, which will ask again.
  void closeAt(Cycle at) {
    timeoutAt_ = at;
    if (alarmAt_ > clock_.now() && alarmAt_ <= at) return;
    alarmAt_ = at;
    clock_.wake(*this, at);
  }

  bool hasTimedOut() {
    if (!isOpen()) return false;
    if (clock_.now() >= timeoutAt_) return true;
    alarmAt_ = timeoutAt_;
    clock_.wake(*this, timeoutAt_);
    return false;
  }

  Burst open_{0, 0, 0};
  uint64_t words_ = 0;
  uint32_t threads_ = 0;
  Cycle closedAt_ = 0;

 private:
  Cycle timeoutAt_ = 0, alarmAt_ = 0;
};

// Burst-coalesced loads with or without a cache, and pipelined loads, which do not merge.
class LoadUnit : public Coalescing {
 public:
  LoadUnit(UnitContext& context, size_t index, const Part& stage) : Coalescing(context, index, stage, Access::kRead) {
    if (spec_.cacheWords == 0) return;
    if (spec_.sharesCache && !context.constantCache) context.constantCache = std::make_shared<Cache>(spec_.cacheWords);
    cache_ = spec_.sharesCache ? context.constantCache : std::make_shared<Cache>(spec_.cacheWords);
  }

  void step() override {
    if (hasTimedOut() && queuedBursts() < kNearlyEmpty) close();
  }

 private:
  uint64_t take(const Request& request) override {
    const Cycle now = clock_.now();
    // The last word can be used again until its burst has been on its way for a time-out.
    const bool keepsLast = isOpen() || queuedBursts() >= kNearlyEmpty || now < closedAt_ + spec_.timeoutCycles;
    bool missed = false;
    for (Word word = request.first; word < request.first + request.words; word++) {
      if (cache_ && cache_->hits(word, now)) continue;
      missed = true;
      if (word != last_ || !keepsLast || !spec_.merges) add(word, request.weight);
      last_ = word;
    }
    if (!missed) return 0;
    if (isOpen()) {
      const bool isFull = ++threads_ >= spec_.maxThreads && queuedBursts() < kNearlyEmpty;
      if (isFull || !spec_.merges || open_.words == memory_.burstWords)
        close();
      else
        closeAt(now + spec_.timeoutCycles);
    }
    return words_;
  }

  void granted(const Burst&, Cycle at) override {
    if (isOpen() && queuedBursts() == kNearlyEmpty - 1) clock_.wake(*this, at);
  }

  std::shared_ptr<Cache> cache_;
  Word last_ = UINT64_MAX;
};

// Streaming and prefetching loads. They keep a queue of the words that follow the last one used, and a jump empties it.
class PrefetchUnit : public LoadStoreUnit {
 public:
  PrefetchUnit(UnitContext& context, size_t index, const Part& stage)
      : LoadStoreUnit(context, index, stage, Access::kRead) {}

  void step() override {}

 private:
  uint64_t take(const Request& request) override {
    const Word last = request.first + request.words - 1;
    if (request.first < head_ || request.first >= end_) {
      // Across a gap in the trace the real stream ran on, so the queue is taken to hold the words that follow.
      end_ = request.first + (request.followsGap && end_ > head_ ? end_ - head_ - 1 : 0);
    }
    head_ = last;
    for (;;) {
      const uint32_t words = memory_.burstWords - static_cast<uint32_t>(end_ % burstWords_);
      if (end_ > last && end_ + words > last + spec_.queueWords) break;
      this->request(end_, words, request.weight);
      end_ += words;
      fetched_ += words;
    }
    return fetched_ - (end_ - last - 1);
  }

  Word head_ = 0, end_ = 0;
  uint64_t fetched_ = 0;
};

// A thread leaves a store at once, or with write-ack when its word has left the ring.
class StoreUnit : public Coalescing {
 public:
  StoreUnit(UnitContext& context, size_t index, const Part& stage)
      : Coalescing(context, index, stage, Access::kWrite) {}

  Cycle admitsAt(const Part& waiter) override {
    if (words_ - sent_ < spec_.queueWords || queuedBursts() == 0) return busyUntil_;
    waiters_.add(waiter);
    return kNever;
  }

  void step() override {
    if (hasTimedOut()) close();
  }

  void flush() override {
    if (isOpen()) close();
  }

 private:
  uint64_t take(const Request& request) override {
    for (Word word = request.first; word < request.first + request.words; word++) {
      const bool isNew = !endsAt(word);
      if (isNew) add(word, request.weight);
      open_.isPartial = isNew && request.isNarrow;
    }
    const bool isFull = !request.endsInWord && startsBurst(open_.first + open_.words);
    if (++threads_ >= spec_.maxThreads || !spec_.merges || isFull)
      close();
    else
      closeAt(clock_.now() + (request.endsInWord ? spec_.partialTimeoutCycles : spec_.timeoutCycles));
    return spec_.writeAck ? words_ : 0;
  }

  void granted(const Burst& burst, Cycle at) override {
    sent_ += burst.words;
    waiters_.wakeAll(clock_, clock_.now() + 1);
    if (!spec_.writeAck) return;
    for (uint32_t word = 0; word < burst.words; word++) answer(at + memory_.writeAckCycles);
  }

  uint64_t sent_ = 0;
  Waiters waiters_;
};

// Each atomic goes to the handler at its bank by itself.
class AtomicUnit : public LoadStoreUnit {
 public:
  AtomicUnit(UnitContext& context, size_t index, const Part& stage)
      : LoadStoreUnit(context, index, stage, Access::kAtomic) {}

  void step() override {}

 private:
  uint64_t take(const Request& request) override {
    this->request(request.first, 1, request.weight);
    return ++sent_;
  }

  uint64_t sent_ = 0;
};

}  // namespace

std::unique_ptr<LoadStoreUnit> LoadStoreUnit::create(UnitContext& context, size_t index, const Part& stage) {
  const UnitKind kind = context.spec.units[index].kind;
  if (kind == UnitKind::kLoad) return std::make_unique<LoadUnit>(context, index, stage);
  if (kind == UnitKind::kPrefetch) return std::make_unique<PrefetchUnit>(context, index, stage);
  if (kind == UnitKind::kStore) return std::make_unique<StoreUnit>(context, index, stage);
  return std::make_unique<AtomicUnit>(context, index, stage);
}

LoadStoreUnit::LoadStoreUnit(UnitContext& context, size_t index, const Part& stage, Access access)
    : Port(context.interconnect, access),
      spec_(context.spec.units[index]),
      memory_(context.spec.memory),
      clock_(context.clock),
      meter_(context.meter),
      index_(index),
      burstWords_(memory_.burstWords),
      stage_(stage) {}

void LoadStoreUnit::accept(uint64_t thread, const Request& request) {
  // It handles one word a cycle. A narrow request that starts in the last one's final word needs only its other word.
  const bool followsOn = request.isNarrow && request.words > 1 && request.first == lastWord_;
  const uint32_t cycles = request.words - (followsOn ? 1 : 0);
  lastWord_ = request.first + request.words - 1;
  busyUntil_ = clock_.now() + cycles;
  meter_.unit(index_, kRequests) += request.weight;
  meter_.unit(index_, kTouchedWords) += request.weight * cycles;
  const uint64_t needed = take(request);
  if (needed > (waiting_.empty() ? used_ : waiting_.back().second)) waiting_.push({thread, needed});
}

Cycle LoadStoreUnit::readyAt(uint64_t thread) {
  while (!waiting_.empty() && waiting_.front().first < thread) {
    answers_.pop(waiting_.front().second - used_);
    used_ = waiting_.front().second;
    waiting_.pop();
  }
  if (waiting_.empty() || waiting_.front().first > thread) return 0;
  const uint64_t needed = waiting_.front().second;
  if (needed <= used_ + answers_.size()) return answers_[needed - used_ - 1];
  awaited_ = needed;
  return kNever;
}

void LoadStoreUnit::request(Word first, uint32_t words, double weight, bool isPartial) {
  meter_.unit(index_, kWords) += weight * words;
  meter_.unit(index_, kBursts) += weight;
  send({first, words, weight, isPartial});
}

void LoadStoreUnit::answer(Cycle at) {
  answers_.push(at);
  if (used_ + answers_.size() == awaited_) clock_.wake(stage_, at);
}

}  // namespace fpgacl
