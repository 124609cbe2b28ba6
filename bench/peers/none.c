#include "peer.h"

const peer_library peer_blas = {0};
