kernel void loose(global const int *from, global int *to, int n) { for (int i = 0; i < n; i++) to[i] = from[i]; }
kernel void strict(global const int *restrict from, global int *restrict to, int n) { for (int i = 0; i < n; i++) to[i] = from[i]; }
