/* Runs hand-written SPE programs on the model. */
#pragma once

#include <aecute/cell_model.h>
#include <libspe2.h>
#include <spu_mfcio.h>

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

enum { CODE_BYTES = 32 * 1024, BUFFER_BYTES = 64 * 1024 };

static _Alignas(AE_CELL_LINE) unsigned char memory[BUFFER_BYTES];
#define EA(offset) ((uint64_t)(uintptr_t)memory + (offset))

/* It gets a buffer in its local store. */
typedef void Body(unsigned char *local);

typedef struct {
    spe_context_ptr_t context;
    pthread_t thread;
    Body *body;
} Runner;

static int run_body(unsigned long long speid, unsigned long long argp, unsigned long long envp)
{
    (void)speid, (void)envp;
    ((const Runner *)(uintptr_t)argp)->body(ae_spu_allocate(BUFFER_BYTES));
    return 0;
}

static spe_program_handle_t program = AE_SPU_EMBEDDED(run_body, CODE_BYTES);

static inline void *run_context(void *argument)
{
    Runner *runner = argument;
    unsigned entry = SPE_DEFAULT_ENTRY;
    return spe_context_run(runner->context, &entry, 0, runner, NULL, NULL) == 0 ? runner : NULL;
}

static inline void start(Runner *runner, unsigned flags, Body *body)
{
    *runner = (Runner){.context = spe_context_create(SPE_MAP_PS | flags, NULL), .body = body};
    assert_int_equal(spe_program_load(runner->context, &program), 0);
    assert_int_equal(pthread_create(&runner->thread, NULL, run_context, runner), 0);
}

static inline void finish(const Runner *runner)
{
    void *result;
    assert_int_equal(pthread_join(runner->thread, &result), 0);
    assert_non_null(result);
    assert_int_equal(spe_context_destroy(runner->context), 0);
}

static inline void run(Body *body)
{
    Runner runner;
    start(&runner, 0, body);
    finish(&runner);
}

static inline unsigned receive(const Runner *runner)
{
    unsigned word = 0;
    assert_int_equal(spe_out_intr_mbox_read(runner->context, &word, 1, SPE_MBOX_ALL_BLOCKING), 1);
    return word;
}

static inline void wait_for(unsigned tag)
{
    mfc_write_tag_mask(1U << tag);
    (void)mfc_read_tag_status_all();
}

static inline mfc_list_element_t element(unsigned offset, unsigned bytes)
{
    return (mfc_list_element_t){.size = bytes, .eal = mfc_ea2l(EA(offset))};
}

/* A list at the end of the buffer. */
static inline mfc_list_element_t *list_in(unsigned char *local)
{
    return (mfc_list_element_t *)(local + BUFFER_BYTES - 2 * (size_t)MFC_MAX_DMA_LIST_SIZE);
}
