/* The IR knows only the scalar members of a struct; a user speaks of the struct. */
#pragma once

#include "aecute/ir/place.h"

/* The texts of accesses, in which those that make up one element become "in[i]", and those that make up one of its
 * members "body[i].position". The result may stand for a few more members than were given. */
GPtrArray *describe_with_members_joined(Ir *ir, const GPtrArray *accesses);
