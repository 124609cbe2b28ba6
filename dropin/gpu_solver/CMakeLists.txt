# These drop-ins only time the vendors' solvers, so crossgemm-run preloads them only for a report.
list(TRANSFORM vendor_drop_ins REPLACE "blas$" solver OUTPUT_VARIABLE solver_drop_ins)
foreach(name ${solver_drop_ins})
  add_drop_in(${name} ${name}.c solver.c ../shared/dlsym.c)
endforeach()
set(solver_drop_ins ${solver_drop_ins} PARENT_SCOPE)
