// One copy of the kernel's pipeline. The design is a list of ops: stages hold threads, and the ops between them steer.
//
// A thread that cannot go on stays at the end of its stage, which then fills up: that is back-pressure. In an NDRange
// kernel the same thread goes round a loop, and a limiter keeps one place free so that the loop cannot jam. In a
// pipelined loop the thread waits at the header, spawns a thread for each iteration, and runs the last one itself.
#pragma once

#include <memory>
#include <vector>

#include "stage.h"

namespace fpgacl {

// Caps the threads, iterations or invocations inside part of the pipeline.
class Limiter {
 public:
  Limiter(Clock& clock, uint32_t places) : clock_(clock), free_(places) {}

  // If there is no room, `source` is woken when there may be.
  bool hasRoom(const Part& source);
  void take() { free_--; }
  void give(Cycle at);

 private:
  Clock& clock_;
  uint32_t free_;
  Fifo<Cycle> returning_;
  Waiters waiters_;
};

class Dispatcher;

class ComputeUnit : public Part {
 public:
  ComputeUnit(UnitContext& context, const Trace& trace, Dispatcher& dispatcher, size_t index);

  size_t index() const { return index_; }
  bool hasRoom() const { return queue_.size() < spec_.groupQueueDepth; }
  size_t groupsNotStarted() { return queue_.size() - (!queue_.empty() && queue_.front()->issued > 0); }
  void enqueue(const TracedGroup& traced, uint64_t number, uint64_t wordOffset);
  // Issues the next work-item or bundle of the oldest group.
  void step() override;
  // Takes a thread from the end of a stage as far as it can go. Gives whether it has left that stage.
  bool route(Thread& thread, Stage& from);
  void flush();

 private:
  struct Loop {
    Limiter invocations, iterations;
    uint32_t header, end;
    // Where the threads of a pipelined loop wait for their next iteration.
    std::unique_ptr<Stage> waiting;
  };

  bool enterLoop(Thread& thread, size_t level, Stage& from);
  bool issueIteration(Thread& thread, size_t level, Stage& from);
  void arriveAtBarrier(Thread& thread);
  void releaseBarrier(Group& group);
  void exit(Thread& thread);

  const Spec& spec_;
  Clock& clock_;
  Meter& meter_;
  const Trace& trace_;
  Dispatcher& dispatcher_;
  const size_t index_;
  // By op, by level and by limiter.
  std::vector<std::unique_ptr<Stage>> stages_;
  std::vector<Loop> loops_;
  std::vector<Limiter> limiters_;
  std::deque<OpSpec> waitingSpecs_;
  Limiter groupLimiter_;
  Fifo<Group*> queue_;
  size_t groupsHeld_ = 0, atBarriers_ = 0;
  bool isLimited_ = false;
  Cycle nextIssue_ = 0;
  Pool<Group> groups_;
  Pool<Bundle> bundles_;
  Pool<Thread> threads_;
  Pool<Pass> passes_;
};

}  // namespace fpgacl
