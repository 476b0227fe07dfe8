#include "dram.h"

namespace fpgacl {

Dram::Dram(const DramSpec& spec)
    : spec_(spec),
      rowWords_(spec.rowWords),
      openRows_(spec.openRows),
      banks_(spec.openRows),
      refreshAt_(spec.tREFI / 2) {
  activated_.fill(-spec.tFAW);
}

Dram::Service Dram::serve(uint64_t word, uint32_t words, bool isWrite, bool isPartial, Picoseconds arrival) {
  const Picoseconds busyUntil = std::max(arrival, busFreeAt());
  const Picoseconds seen = admit(arrival);
  if (busyUntil >= refreshAt_) refresh(busyUntil);

  const uint64_t row = word / rowWords_;
  Bank& bank = banks_[row % openRows_];
  // It would have gone right after a queued request for its row. Earlier times cannot be changed, so it goes last
  // instead, which takes the bus for just as long.
  const auto isJoined = [&](const Turn& turn) { return turn.row == row && turn.isWrite == isWrite; };
  const bool joins = bank.row != row && std::any_of(queue_.begin(), queue_.end(), isJoined);
  const bool missedRow = bank.row != row && !joins;
  if (missedRow) activate(bank, row, seen);

  const Picoseconds each = isWrite ? spec_.writeWord : spec_.readWord;
  const Picoseconds data = each * words;
  const Picoseconds held = std::max({data, spec_.request, isPartial ? spec_.partialWrite : 0});
  const Picoseconds ready = std::max(seen, bank.readyAt);
  const Picoseconds start =
      reserve({ready, ready + held, words, isWrite, joins ? kNoRow : row}, missedRow ? spec_.rowMiss : 0);
  bank.readyAt = start + data;
  bank.prechargeAt = std::max(bank.prechargeAt, start + data + (isWrite ? spec_.tWR : 0));
  return {start, each, std::max(busFreeAt(), busyUntil) - busyUntil - data, missedRow};
}

// Gives the time at which the queue has room, so that the controller first sees the request.
Picoseconds Dram::admit(Picoseconds arrival) {
  seen_ = std::max(seen_, arrival);
  size_t left = 0;
  for (; left < queue_.size() && (queuedWords_ >= spec_.queueWords || queue_[left].end <= seen_); left++) {
    served_ = queue_[left];
    queuedWords_ -= served_.words;
    const Picoseconds room = (spec_.queueWords - std::min(queuedWords_, spec_.queueWords)) * spec_.readWord;
    seen_ = std::max({seen_, served_.start, served_.end - room});
  }
  queue_.erase(queue_.begin(), queue_.begin() + static_cast<std::ptrdiff_t>(left));
  return seen_;
}

// Takes the first gap on the bus that is long enough. `lead` is dead time before the turn.
Picoseconds Dram::reserve(Turn turn, Picoseconds lead) {
  const Picoseconds length = turn.end - turn.start;
  const auto after = [&](const Turn& other) {
    return other.end + (other.isWrite != turn.isWrite ? spec_.turnaround / 2 : 0);
  };
  auto next = queue_.begin();
  for (turn.start = std::max(turn.start, after(served_) + lead); next != queue_.end(); ++next) {
    if (next->isWrite == turn.isWrite && turn.start + length <= next->start) break;
    turn.start = std::max(turn.start, after(*next) + lead);
  }
  queue_.insert(next, {turn.start - lead, turn.start + length, turn.words, turn.isWrite, turn.row});
  queuedWords_ += turn.words;
  return turn.start;
}

// A refresh closes all rows. It waits for the queue, and costs nothing if it falls in idle time.
void Dram::refresh(Picoseconds now) {
  const Picoseconds latest = refreshAt_ + (now - refreshAt_) / spec_.tREFI * spec_.tREFI;
  const Picoseconds end = std::max(latest, busFreeAt()) + spec_.tRFC;
  refreshAt_ = latest + spec_.tREFI;
  for (Bank& bank : banks_) bank = {kNoRow, 0, end - spec_.tRCD};
}

void Dram::activate(Bank& bank, uint64_t row, Picoseconds seen) {
  Picoseconds at = std::max(seen, bank.prechargeAt) + (bank.row == kNoRow ? 0 : spec_.tRP);
  // Rows open in another order than requests come, so the limits are kept on the times at which they were asked for.
  const Picoseconds previous = activated_[(nextActivated_ + 3) % 4];
  const Picoseconds slot = std::max({seen, previous + spec_.tRRD, activated_[nextActivated_] + spec_.tFAW});
  activated_[nextActivated_] = slot;
  nextActivated_ = (nextActivated_ + 1) % 4;
  at = std::max(at, slot);
  bank = {row, at + spec_.tRCD, at + spec_.tRAS};
}

}  // namespace fpgacl
