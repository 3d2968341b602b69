/* Splits the scalars that a nest assigns into partial results. */
#include "aecute/model/reductions.h"
