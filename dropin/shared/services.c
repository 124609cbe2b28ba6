#include "services.h"

GEMM_API extern const dropin_services crossgemm_services;

#define LIST_SERVICE(name) dropin_##name,
const dropin_services crossgemm_services = {SERVICES(LIST_SERVICE) print_warning};

const dropin_services *dropin(void) {
    return &crossgemm_services;
}
