/* What generated code needs to run a part of a kernel's control on the PEs, with its arrays resident there.
 *
 * The host first rehearses that control, without running any tile, to find the *phases*: the launches that differ in
 * their stage or in their *key*, the values that decide which elements the stage uses. It lays the arrays out so as to
 * suit them all. Every PE then runs the whole control, and its own tile of each launch. The rehearsal is only a guess:
 * if the PEs meet a launch that it missed they give up, and the user's memory is as it was. */
#ifndef AECUTE_FABRIC_RESIDENCE_H
#define AECUTE_FABRIC_RESIDENCE_H

#include <aecute/fabric_stage.h>

typedef struct AeRehearsal AeRehearsal;
typedef struct AeResident AeResident;

typedef struct {
    const char *name;
    /* `state` holds the variables that the control uses. A rehearsal is false if a requirement fails. */
    _Bool (*rehearse)(AeRehearsal *rehearsal, const void *state);
    void (*control)(AePe *pe, AeResident *resident, void *state);
    int state_bytes;
    int cell_count; /* of the places in the control's code that load or store */
    _Bool loads;
    _Bool is_last; /* of the kernel, so what is AE_ARRAY_SCRATCH need not be written back */
} AeResidence;

/* Runs the control, and updates `state`. False, with all as it was, if the host must launch the stages one by one. */
_Bool ae_fabric_reside(AeLaunch *launch, const AeResidence *residence, void *state);

/* A launch, as both versions of the control describe it. */
typedef struct {
    const AeFabricStage *stage;
    const void *inputs;
    const ae_index *key;
    int key_length;
} AeCue;

/* In a rehearsal */

/* Whether the launch is none of the phases so far. */
_Bool ae_rehearse_is_new(AeRehearsal *rehearsal, const AeCue *cue);
/* Of one that is new. False if it cannot be resident. Stages with the same `loop`, other than 0, are the parts of one
 * loop, and no region of theirs may store what another uses. */
_Bool ae_rehearse_stage(AeRehearsal *rehearsal, const AeCue *cue, const AeBand *band, const AeArray *arrays, int count,
                        int loop);
/* Whether to take another turn of a loop. `turns` starts as zeros. */
typedef struct {
    int taken, last_with_news, phases;
} AeTurns;
_Bool ae_rehearse_turn(AeRehearsal *rehearsal, AeTurns *turns);
/* These cannot fault, and leave the user's memory alone. A load returns `value`. */
void *ae_rehearse_load(AeRehearsal *rehearsal, const void *address, void *value, int bytes);
void ae_rehearse_store(AeRehearsal *rehearsal, const void *address, const void *value, int bytes);
#define AE_REHEARSED_LOAD(T, address) (*(T *)ae_rehearse_load(ae_rehearsal, address, &(T){0}, sizeof(T)))
#define AE_REHEARSED_STORE(T, address, value) ae_rehearse_store(ae_rehearsal, address, &(T){value}, sizeof(T))
/* It takes branches that the program may not, with values that it may never have. */
#define AE_REHEARSAL_CODE __attribute__((__no_sanitize__("undefined", "float-cast-overflow")))

/* On a PE */

/* Completes the halos that are stale, runs the PE's tile, and gives every PE the totals of all. */
void ae_resident_stage(AeResident *resident, const AeCue *cue, void *totals);
/* Does not return. */
void ae_resident_give_up(AeResident *resident);
/* The control's own loads and stores, at the host's addresses. With `apart`, no stage may write the array there. */
void *ae_resident_load(AeResident *resident, const void *address, void *value, int bytes, _Bool apart);
void ae_resident_store(AeResident *resident, const void *address, const void *value, int bytes);
#define AE_RESIDENT_LOAD(T, address, apart) (*(T *)ae_resident_load(ae_resident, address, &(T){0}, sizeof(T), apart))
#define AE_RESIDENT_STORE(T, address, value) ae_resident_store(ae_resident, address, &(T){value}, sizeof(T))

#endif
