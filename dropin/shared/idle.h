#ifndef CROSSGEMM_DROPIN_IDLE_H
#define CROSSGEMM_DROPIN_IDLE_H

/* The program knows nothing of our workspace, and may size its own arrays by the memory that is free. So that
 * goes back to the device once no call has used any for a while. */
void dropin_release_workspace_when_idle(int device);

#endif
