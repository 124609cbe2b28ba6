/* Every number of the planner's predictions that was fitted to timings. Names that end in _us are
 * microseconds. */
#ifndef CROSSGEMM_COST_MODEL_H
#define CROSSGEMM_COST_MODEL_H

#define MICROSECOND 1e-6

typedef struct {
    /* Costs on the chip are counted in cycles of this length. */
    double cycle_seconds;
    /* Each kernel after a method's first adds this much. */
    double next_kernel_us;
    /* The host needs this long to enqueue one kernel, so a faster plan gains nothing. */
    double enqueue_us;
    /* The host needs this long for split-k: a workspace and two kernels. */
    double enqueue_split_us;
    /* This many bytes from L2 take as much energy as a compute unit may use in a cycle. */
    double power_limited_l2_bytes;
    /* A call of one kernel takes at least this long on the device. */
    double first_kernel_us;
    /* The effective share of L2: misses begin when the arrays fill half of it, and are total at 1.5 times. */
    double cache_share;
    /* Traffic to main memory takes this many times as long as the device's rate says. */
    double memory_factor;
    /* The first compute unit to finish a wave takes this share of the last wave's free block slots. */
    double last_wave_crowding;
    /* Packing an operand reaches this share of the memory's rate. */
    double packing_share;
    /* The packing kernel and its workspace add this much. */
    double packing_us;

    struct {
        /* Filling and draining the matrix units takes as long as this much more of k. */
        double fixed_k;
        /* A block that has its compute unit to itself pays for this much more of k. */
        double lone_fixed_k;
        /* With w warps in a compute unit, the matrix units idle for starvation / w^2 of their busy time. */
        double starvation;
        /* A compute unit reads this many bytes a cycle from L2. */
        double l2_bytes;
        /* Copies cost this many times as much where tiles cut an operand's sectors. */
        double split_sector_factor;
        /* An entry of C costs as much as this many elements of an operand. */
        double store_factor;
        /* Stores cost this many times as much where C's columns are not whole 16-byte units. */
        double narrow_store_factor;
        /* The main loop takes this many times as long with copies of one scalar. */
        double narrow_copy_factor;
        /* The same factor for 16-bit scalars, which cannot be copied asynchronously. */
        double narrow_16_bit_copy_factor;
        /* The same factor for pairs of 16-bit scalars, which can. */
        double paired_copy_factor;
        /* Other blocks gain this share of the time of the warps that lie outside C. */
        double idle_warp_share;
        /* A block waits this long for its first operands and its last stores. */
        double start_us;
        /* A block waits this much longer if it reads C. */
        double read_c_us;
        /* A pipeline stage takes this long to arrive from L2. */
        double hit_us;
        /* A stage takes this much longer from main memory. */
        double miss_us;
    } tiled;

    struct {
        /* Filling and draining the matrix units takes as long as this much more of k. */
        double fixed_k;
        /* As tiled.starvation, but with no pipeline to keep the matrix units fed. */
        double starvation;
        /* A compute unit reads this many bytes a cycle from L2. */
        double l2_bytes;
        /* A warp spends this long finding its tile. */
        double start_cycles;
        /* L1 spends this long on a load of 16 bytes a lane. */
        double load_cycles;
        /* L1 spends this much more on each cache line that the load touches. */
        double load_line_cycles;
        /* Warps or lanes that share k take this long to add 16 bytes of sums a lane. */
        double shared_sum_cycles;
        /* A store costs this much for each cache line that it touches. */
        double store_line_cycles;
        /* A store costs this much more for each sector. */
        double store_sector_cycles;
        /* Reading C adds this share to the cost of the stores. */
        double read_c_share;
        /* A round of loads takes this long to arrive from L2. */
        double hit_us;
        /* A round of loads takes this much longer from main memory. */
        double miss_us;
        /* Each load of the round adds this much. */
        double load_us;
        /* Each level of the tree that adds the sums of a shared k waits this long at its barrier. */
        double shared_sum_us;
        /* Each entry of C that a lane reads adds this much. */
        double read_c_us;
        /* Each short run that is read from a column wastes this many bytes of bandwidth. */
        double short_run_bytes;
        /* Each run across k that is not aligned wastes this many. */
        double split_run_bytes;
        /* Where tall columns of C start inside sectors, writing them also reads this share of them. */
        double split_store_share;
        /* A compute unit's TLB covers this many megabytes, in entries of this many. */
        double tlb_reach_mb, tlb_entry_mb;
        /* Each request to L2, of up to a cache line, costs this much if it misses the TLB. */
        double tlb_miss_cycles;
    } direct;

    /* A chip's own persistent floating-point kernel: Hopper's, with wgmma. */
    struct {
        /* The kernel sustains this many times the peak of the portable kernels' instruction. */
        double rate_factor;
        /* A step's products take as long as those of a tile this much wider would. */
        double fixed_width;
        /* A block copies this many bytes a cycle from L2, if it is the only one. */
        double l2_bytes;
        /* The copies take this share longer when every compute unit is busy. */
        double crowding;
        /* If its lines straddle cache lines, a copy takes as long as one this much wider. */
        double split_line_width;
        /* The copies take this many times as long for blocks that lie side by side. */
        double side_by_side_factor;
        /* A launch takes at least this long. */
        double start_us;
        /* Each tile adds this much. */
        double tile_us;
        /* A compute unit writes this many bytes of C a cycle. */
        double store_bytes;
        /* Reading C adds this share to that time. */
        double read_c_share;
        /* Each cache line of a C that is not aligned adds this much. */
        double odd_line_cycles;
        /* Traffic to main memory takes this many times as long as the device's rate says. */
        double memory_factor;
    } warpgroup;

    struct {
        /* The split-k reduction takes at least this long. */
        double start_us;
        /* Each doubling of the slices adds this much. */
        double doubling_us;
        /* The reduction's traffic takes this many times as long as the device's rate says. */
        double memory_factor;
    } reduce;

    struct {
        /* Each row of a small triangle must wait this long for the one before it. */
        double row_us;
        /* A compute unit spends this long on each vector, and this much more on each of its real numbers. */
        double vector_cycles, entry_cycles;
        /* A product takes this share of a solve's time, and f32 data this share of f64's. */
        double multiply_share, f32_share;
        /* The kernel for small triangles reaches this share of the matrix units' rate. */
        double arithmetic_share;
    } leaf;

    struct {
        /* Each column of an LU panel takes this long, and this much longer if several blocks share it. */
        double column_us, exchange_us;
        /* Each column of a Cholesky leaf takes this long. */
        double root_us;
        /* Each pivot adds this much to the row swaps, however few columns there are. */
        double swap_us;
    } factor;

    struct {
        /* The portable int8 kernel reaches this share of the peak. */
        double portable_int8_share;
        /* An int8 tile's epilogue takes as long as this much more of k. */
        double fixed_k;
        /* The passes over operands and planes reach this share of the memory's rate. */
        double memory_share;
        /* Each real number of an operand costs as much as this many f64 multiply-adds. */
        double input_operations;
        /* Each real number of C costs as much as this many. */
        double output_operations;
        /* Each modulus adds this many to a real number of C. */
        double modulus_operations;
        /* Where the certificate meets outliers, they add this many f32 multiply-adds to a real number of C.
         */
        double outlier_operations;
        /* A chunk's kernels take as long to start as this many ordinary ones. */
        double launches;
        /* The certificate adds this many. */
        double certificate_launches;
        /* Guessing the scales adds this many. */
        double guess_launches;
        /* Each part of k adds this many. */
        double k_part_launches;
        /* A product takes this share of the sum of its passes' estimates. */
        double overlap_factor;
        /* This many entries, each as a dot product of its own, take as long as a native tile. */
        double repairs_in_tile;
    } integer;
} cost_model;

/* The constants can also be reached by index. Only those from FIRST_FITTED_CONSTANT on are in a profile. The
 * others are a unit, and times of the host and of launches, which crossgemm-refit measures. */
enum { COST_CONSTANTS = sizeof(cost_model) / sizeof(double), FIRST_FITTED_CONSTANT = 4 };

double *cost_constant(cost_model *costs, int index);
const char *cost_constant_name(int index);

/* No other chip has been timed, so without a profile all use these with their own rates. */
extern const cost_model h100_costs;

#endif
