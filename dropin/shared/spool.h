/* The spool is the folder in shared memory where the processes of one `crossgemm-run --report` keep their
 * records.
 *
 * Each record is a file that its process maps and locks. The lock goes with the mapping, however the process
 * ends, and also when it calls exec. Whoever then finds the file unlocked publishes the report in its place.
 */
#ifndef CROSSGEMM_DROPIN_SPOOL_H
#define CROSSGEMM_DROPIN_SPOOL_H

#include "record.h"

#define SPOOL_VARIABLE "CROSSGEMM_RUN_SPOOL"

/* Gives the path of a new spool, whose reports are to go to this process's standard error, or NULL. */
char *create_spool(void);
void remove_spool(const char *spool);

/* Gives a record of zeros, or NULL if this process cannot reach the spool. The caller unmaps it. */
process_record *add_record(const char *spool);
/* Whether no process has added a record so far. It is true of a spool that cannot be reached. */
bool spool_is_unused(const char *spool);

/* Whether the spool is still there, and its reports go to another file than this process's standard error. */
bool spool_prints_elsewhere(const char *spool);
/* Publishes and removes the records whose processes have ended, and gives the number of the others. */
int print_ended_records(const char *spool);

#endif
