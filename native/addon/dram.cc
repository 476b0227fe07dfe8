#include "dram.h"

namespace fpgacl {

Dram::Dram(const DramSpec& spec)
    : spec_(spec), banks_(spec.openRows), served_(spec.queueWords, 0), refreshAt_(spec.tREFI / 2) {
  activated_.fill(-spec.tFAW);
}

Dram::Service Dram::serve(uint64_t word, uint32_t words, bool isWrite, bool isPartial, Picoseconds arrival) {
  const Picoseconds earliest = std::max(arrival, busFreeAt_);
  Picoseconds start = std::max(arrival, busFreeAt_ + (isWrite != wasWrite_ ? spec_.turnaround / 2 : 0));
  if (start >= refreshAt_) start = refresh(start);

  const uint64_t row = word / spec_.rowWords;
  Bank& bank = banks_[row % banks_.size()];
  const bool missedRow = bank.row != row;
  if (missedRow) {
    const Picoseconds seen = std::max(arrival, served_[nextServed_]);
    start = std::max(start + spec_.rowMiss, activate(bank, row, seen) + spec_.tRCD);
  }

  const Picoseconds each = isWrite ? spec_.writeWord : spec_.readWord;
  const Picoseconds data = each * words;
  busFreeAt_ = start + std::max({data, spec_.request, isPartial ? spec_.partialWrite : 0});
  bank.prechargeAt = std::max(bank.prechargeAt, start + data + (isWrite ? spec_.tWR : 0));
  wasWrite_ = isWrite;
  for (uint32_t index = words - std::min(words, spec_.queueWords); index < words; index++) {
    served_[nextServed_] = start + each * index;
    if (++nextServed_ == served_.size()) nextServed_ = 0;
  }
  return {start, each, busFreeAt_ - earliest - data, missedRow};
}

// A refresh closes all rows. It waits for the request in hand, and costs nothing if it falls in idle time.
Picoseconds Dram::refresh(Picoseconds start) {
  const Picoseconds latest = refreshAt_ + (start - refreshAt_) / spec_.tREFI * spec_.tREFI;
  const Picoseconds end = std::max(latest, busFreeAt_) + spec_.tRFC;
  refreshAt_ = latest + spec_.tREFI;
  for (Bank& bank : banks_) bank = {UINT64_MAX, end - spec_.tRCD};
  return std::max(start, end - spec_.rowMiss);
}

Picoseconds Dram::activate(Bank& bank, uint64_t row, Picoseconds seen) {
  const Picoseconds closed = std::max(seen, bank.prechargeAt) + (bank.row == UINT64_MAX ? 0 : spec_.tRP);
  const Picoseconds previous = activated_[(nextActivated_ + 3) % 4];
  const Picoseconds at = std::max({closed, previous + spec_.tRRD, activated_[nextActivated_] + spec_.tFAW});
  activated_[nextActivated_] = at;
  nextActivated_ = (nextActivated_ + 1) % 4;
  bank = {row, at + spec_.tRAS};
  return at;
}

}  // namespace fpgacl
