#include "meter.h"

namespace fpgacl {
namespace {

// A stall that has not reached the head of the pipeline after this long was hidden by it.
constexpr Cycle kMaxPendingStall = 1024;

void extend(std::vector<double>& counts, const std::vector<double>& earlier, double times) {
  for (size_t index = 0; index < counts.size(); index++) counts[index] += (counts[index] - earlier[index]) * times;
}

}  // namespace

void Counts::extrapolate(const Counts& earlier, double times) {
  cycles += (cycles - earlier.cycles) * times;
  passes += (passes - earlier.passes) * times;
  extend(levels, earlier.levels, times);
  extend(units, earlier.units, times);
  extend(banks, earlier.banks, times);
  extend(computeUnits, earlier.computeUnits, times);
}

Meter::Meter(const Spec& spec, const Clock& clock) : spec_(spec), clock_(clock), states_(spec.computeUnits) {
  counts.levels.resize(spec.levels.size() * kLevelCounts);
  counts.units.resize(spec.units.size() * kUnitCounts);
  counts.banks.resize(spec.memory.banks * kBankCounts);
  counts.computeUnits.resize(spec.computeUnits * kComputeUnitCounts);
  for (State& state : states_) state.fill = spec.depthCycles;
}

void Meter::issue(size_t computeUnit, size_t index, double weight, uint32_t lanes) {
  const LevelSpec& issued = spec_.levels[index];
  level(index, kPasses) += weight * lanes;
  if (!issued.collapses) counts.passes += weight * lanes;
  if (issued.load > load_) {
    load_ = issued.load;
    weights_ = issues_ = 0;
  }
  if (issued.load == load_) {
    weights_ += weight;
    issues_++;
  }
  if (!issued.paces) return;
  State& state = states_[computeUnit];
  if (!state.issues) issuing_.push_back(computeUnit);
  if (!state.issues || issued.load > spec_.levels[state.next].load) state.next = index;
  state.issues = true;
}

void Meter::memoryStall(size_t computeUnit, LevelCount cause, Cycle cycles) {
  Cycle& pending = cause == kAtomics ? states_[computeUnit].atomics : states_[computeUnit].memory;
  pending = std::min(pending, kMaxPendingStall) + cycles;
}

void Meter::setIdle(size_t computeUnit, bool isIdle) {
  State& state = states_[computeUnit];
  if (isIdle)
    state.idleSince = clock_.now();
  else
    state.idle += clock_.now() - state.idleSince;
  state.isIdle = isIdle;
}

void Meter::endCycle() {
  if (issues_ == 0) return;
  counts.cycles += static_cast<double>(clock_.now() - lastIssue_) * weights_ / issues_;
  lastIssue_ = clock_.now();
  load_ = -1;
  issues_ = 0;
  for (const size_t computeUnit : issuing_) closeGap(computeUnit, clock_.now(), false);
  issuing_.clear();
}

void Meter::finish(Cycle end) {
  counts.cycles += static_cast<double>(end - lastIssue_);
  lastIssue_ = end;
  for (size_t computeUnit = 0; computeUnit < states_.size(); computeUnit++) {
    State& state = states_[computeUnit];
    // The units that ended last are not idle while memory takes their last stores.
    if (state.isIdle && end - state.idleSince > state.fill) state.idle += end - state.idleSince;
    if (state.last < 0 && state.idleSince == 0) state.idle = end + 1;
    if (end > state.last) closeGap(computeUnit, end, true);
  }
}

void Meter::drain() {
  counts.cycles += static_cast<double>(states_[0].fill);
  level(states_[0].level, kFill) += static_cast<double>(states_[0].fill * spec_.computeUnits);
}

void Meter::closeGap(size_t unit, Cycle end, bool isLast) {
  State& state = states_[unit];
  Cycle left = end - state.last;
  const double weighted = counts.cycles - state.lastWeighted;
  const double scale = weighted / static_cast<double>(left);
  const size_t index = isLast ? state.level : state.next;
  double& busy = computeUnit(unit, kBusy);
  const auto charge = [&](size_t payer, LevelCount cause, Cycle most) {
    const Cycle cycles = std::min(left, most);
    level(payer, cause) += static_cast<double>(cycles) * scale;
    left -= cycles;
    return cycles;
  };
  busy += weighted;
  if (!isLast) charge(index, kIssue, 1);
  if (left > 0) {
    busy -= static_cast<double>(charge(index, kIdle, state.idle)) * scale;
    if (isLast || state.last < 0) state.fill -= charge(index, kFill, state.fill);
    if (state.last >= 0) charge(state.level, kInterval, spec_.levels[state.level].ii - 1);
    state.atomics -= charge(index, kAtomics, state.atomics);
    state.memory -= charge(index, kMemory, state.memory);
    charge(index, state.sawBarrier ? kBarrier : kLatency, left);
  }
  state.idle = 0;
  state.last = end;
  state.lastWeighted = counts.cycles;
  state.level = index;
  state.issues = false;
  state.sawBarrier = state.isWaiting;
}

}  // namespace fpgacl
