// A cycle-level simulation of one launch, driven by its trace. docs/model.md describes the method.
#pragma once

#include <vector>

#include "dispatcher.h"

namespace fpgacl {

struct Result {
  Counts counts;
  std::vector<GroupSpan> groups;
  // The steps of parts that it took: its cost.
  double steps;
  // The groups that the dispatcher had to hand out: pieces, if the real ones are very large.
  double dispatchedGroups;
  // It stopped in the steady state, and the counts are extrapolated.
  bool isExtrapolated;
};

// Throws `std::invalid_argument` for a spec or a trace that makes no sense.
Result simulate(const Spec& spec);

}  // namespace fpgacl
