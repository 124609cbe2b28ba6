#ifndef CROSSGEMM_BENCH_TABLES_H
#define CROSSGEMM_BENCH_TABLES_H

#include <crossgemm.h>

/* Rewrites a strided batch with tables in host memory. The caller frees *tables. */
gemm_status use_host_tables(gemm_product *call, void **tables);

#endif
