// Updates at pseudo-random places in a table, which may overtake one another, as HPC Challenge allows.

#define UPDATE(name)                                                               \
  __kernel void name(__global volatile ulong *restrict table, uint mask, uint count) { \
    _Pragma("ivdep") for (uint i = 0; i < count; i++) {                            \
      uint mixed = i * 2654435761u;                                                \
      mixed = (mixed ^ (mixed >> 15)) * 2246822519u;                               \
      table[(mixed >> 8) & mask] ^= mixed;                                         \
    }                                                                              \
  }

UPDATE(update_0)
UPDATE(update_1)
