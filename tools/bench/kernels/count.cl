kernel void count(global uint* counts) { counts[get_global_id(0)] += 1; }
