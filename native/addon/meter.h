// Counts what the simulation does. Every simulated pass has a weight: the number of real passes that it stands for.
// Time is weighted too: the cycles up to an issue count as many times as the pass that was issued.
#pragma once

#include <array>
#include <vector>

#include "spec.h"

namespace fpgacl {

// The orders of these are those of src/model/timing/simulation/result.ts.
enum LevelCount {
  kIssue,
  kInterval,
  kMemory,
  kAtomics,
  kBarrier,
  kLatency,
  kIdle,
  kFill,
  kPasses,
  kHeld,
  kLevelCounts
};
enum UnitCount { kRequests, kTouchedWords, kWords, kBursts, kStall, kUnitCounts };
enum BankCount { kDataTime, kOverheadTime, kBankBursts, kRowMisses, kBankCounts };
enum ComputeUnitCount { kGroups, kBusy, kComputeUnitCounts };

struct Counts {
  double cycles = 0;
  // Over all levels and lanes: the measure of progress.
  double passes = 0;
  std::vector<double> levels, units, banks, computeUnits;

  // Adds `times` what has been counted since `earlier`.
  void extrapolate(const Counts& earlier, double times);
};

// Splits the time of each compute unit into causes, one gap between two issues at a time.
class Meter {
 public:
  Meter(const Spec& spec, const Clock& clock);

  Counts counts;

  double& level(size_t level, LevelCount count) { return counts.levels[level * kLevelCounts + count]; }
  double& unit(size_t unit, UnitCount count) { return counts.units[unit * kUnitCounts + count]; }
  double& bank(size_t bank, BankCount count) { return counts.banks[bank * kBankCounts + count]; }

  double& computeUnit(size_t unit, ComputeUnitCount count) {
    return counts.computeUnits[unit * kComputeUnitCounts + count];
  }

  // A work-item, bundle or iteration enters a level.
  void issue(size_t computeUnit, size_t level, double weight, uint32_t lanes);
  // Memory has held up a stage. The pipeline may hide that, so it is charged only against later gaps.
  void memoryStall(size_t computeUnit, LevelCount cause, Cycle cycles);
  // Work-items wait at a barrier, or a group for a place among those in flight.
  void setWaitingForGroups(size_t computeUnit, bool isWaiting) {
    states_[computeUnit].isWaiting = isWaiting;
    states_[computeUnit].sawBarrier |= isWaiting;
  }
  void setIdle(size_t computeUnit, bool isIdle);
  void endCycle();
  // Counts the last gap, in which the pipeline drains.
  void finish(Cycle end);
  // The same for a simulation that was cut short.
  void drain();
  double weightedNow() const { return counts.cycles + static_cast<double>(clock_.now() - lastIssue_); }

 private:
  struct State {
    Cycle last = -1, idleSince = 0, idle = 0, memory = 0, atomics = 0, fill = 0;
    double lastWeighted = 0;
    // The level that issued last, and the one that issues in this cycle.
    size_t level = 0, next = 0;
    bool isIdle = true, isWaiting = false, sawBarrier = false, issues = false;
  };

  void closeGap(size_t unit, Cycle end, bool isLast);

  const Spec& spec_;
  const Clock& clock_;
  std::vector<State> states_;
  std::vector<size_t> issuing_;
  Cycle lastIssue_ = -1;
  // Of the issues in this cycle, those of the level with the greatest load give the cycle its weight.
  double load_ = -1, weights_ = 0, issues_ = 0;
};

}  // namespace fpgacl
