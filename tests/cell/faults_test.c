/* A faulty hand-written program for each rule of the model, which must stop it with a message that names the transfer.
 */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *name;
    Body *body;
    const char *transfer, *rule;
} Fault;

#define BODY(name, ...)                            \
    static void name(unsigned char *local)         \
    {                                              \
        mfc_list_element_t *list = list_in(local); \
        (void)list;                                \
        __VA_ARGS__;                               \
    }

BODY(odd_size, mfc_get(local, EA(0), 3, 0, 0, 0))
BODY(ragged_size, mfc_get(local, EA(0), 24, 0, 0, 0))
BODY(too_long, mfc_get(local, EA(0), 16400, 0, 0, 0))
BODY(unaligned_memory, mfc_get(local, EA(8), 32, 0, 0, 0))
BODY(unaligned_local, mfc_put(local + 8, EA(0), 16, 0, 0, 0))
BODY(unaligned_small, mfc_put(local + 2, EA(2), 4, 0, 0, 0))
BODY(different_offsets, mfc_put(local + 4, EA(8), 4, 0, 0, 0))
BODY(bad_tag, mfc_get(local, EA(0), 16, 32, 0, 0))
BODY(null_address, mfc_get(local, 0, 16, 0, 0, 0))
BODY(host_buffer, mfc_get(memory + 128, EA(0), 16, 0, 0, 0))
BODY(past_the_data, mfc_get(local + BUFFER_BYTES - 16, EA(0), 32, 0, 0, 0))
BODY(over_the_code, mfc_get(local - 16, EA(0), 32, 0, 0, 0))
BODY(too_much_data, ae_spu_allocate(AE_LOCAL_STORE - CODE_BYTES - BUFFER_BYTES + 1))
BODY(too_much_stack, _Alignas(16) unsigned char deep[AE_LOCAL_STORE - BUFFER_BYTES]; mfc_get(deep, EA(0), 16, 0, 0, 0))

BODY(list_in_elements, list[0] = element(0, 16); mfc_getl(local, EA(0), list, 1, 0, 0, 0))
BODY(list_too_long, mfc_getl(local, EA(0), list, 2049 * 8, 0, 0, 0))
BODY(list_unaligned, mfc_getl(local, EA(0), (char *)list + 4, 8, 0, 0, 0))
BODY(list_buffer_unaligned, list[0] = element(4, 4); mfc_getl(local + 4, EA(0), list, 8, 0, 0, 0))
BODY(list_in_memory, mfc_getl(local, EA(0), memory, 8, 0, 0, 0))
BODY(bad_element, list[0] = element(0, 16); list[1] = element(64, 12); mfc_getl(local, EA(0), list, 16, 0, 0, 0))
BODY(reserved_bits, list[0] = element(0, 16); list[0].reserved = 1; mfc_getl(local, EA(0), list, 8, 0, 0, 0))
BODY(notifying, list[0] = element(0, 16); list[0].notify = 1; mfc_getl(local, EA(0), list, 8, 0, 0, 0))
BODY(across_4_gib, list[0] = element(0, 32); list[0].eal = 0xFFFFFFF0; mfc_getl(local, EA(0), list, 8, 0, 0, 0))
BODY(list_changed, list[0] = element(0, 16); mfc_getl(local, EA(0), list, 8, 0, 0, 0); list[0] = element(16, 16);
     wait_for(0))
BODY(elements_overlap, list[0] = element(0, 32); list[1] = element(16, 16); mfc_putl(local, EA(0), list, 16, 0, 0, 0))

BODY(two_gets, mfc_get(local, EA(0), 32, 0, 0, 0); mfc_get(local + 16, EA(64), 16, 0, 0, 0))
BODY(put_then_reuse, mfc_put(local, EA(0), 32, 0, 0, 0); mfc_get(local, EA(64), 16, 0, 0, 0))
BODY(put_then_get, mfc_put(local, EA(0), 32, 0, 0, 0); mfc_get(local + 64, EA(16), 16, 0, 0, 0))
BODY(two_puts, mfc_put(local, EA(0), 32, 0, 0, 0); mfc_put(local + 64, EA(16), 4, 1, 0, 0))
BODY(fence_in_another_tag, mfc_put(local, EA(0), 16, 0, 0, 0); mfc_getf(local + 64, EA(0), 16, 1, 0, 0))
BODY(after_a_fence, mfc_put(local, EA(0), 16, 0, 0, 0); mfc_putf(local + 32, EA(32), 16, 0, 0, 0);
     mfc_get(local + 64, EA(0), 16, 0, 0, 0))
BODY(wrong_tag_awaited, mfc_put(local, EA(0), 16, 3, 0, 0); wait_for(2); local[5]++; wait_for(3))
BODY(get_buffer_written, mfc_get(local, EA(0), 16, 0, 0, 0); local[15] = 0; wait_for(0))
BODY(never_awaited, mfc_put(local, EA(0), 16, 0, 0, 0))
BODY(signal_to_memory, mfc_sndsig(local + 12, EA(12), 0, 0, 0))

BODY(put_and_pause, mfc_put(local, EA(0), 32, 0, 0, 0); spu_write_out_intr_mbox(0); spu_read_in_mbox())
BODY(get_of_another, mfc_get(local, EA(16), 16, 0, 0, 0))
BODY(overfill_mailbox, spu_write_out_mbox(1); spu_write_out_mbox(2); spu_write_out_intr_mbox(0))

#define FAULT(name, transfer, rule) {#name, name, transfer, rule}
static const Fault faults[] = {
    FAULT(odd_size, "SPE 0, command 1, mfc_get(ls 0x8000,", "size 3, tag 0): a transfer has 1, 2, 4 or 8 bytes"),
    FAULT(ragged_size, "mfc_get(", "or a multiple of 16"),
    FAULT(too_long, "mfc_get(", "at most 16384 bytes"),
    FAULT(unaligned_memory, "mfc_get(", "must be aligned to 16"),
    FAULT(unaligned_local, "mfc_put(ls 0x8008,", "must be aligned to 16"),
    FAULT(unaligned_small, "mfc_put(", "aligned to its size"),
    FAULT(different_offsets, "mfc_put(", "low 4 bits"),
    FAULT(bad_tag, "tag 32)", "tags are 0 to 31"),
    FAULT(null_address, "ea 0x0,", "no memory at that effective address"),
    FAULT(host_buffer, "mfc_get(", "outside this SPE's local store"),
    FAULT(past_the_data, "mfc_get(", "beyond the data"),
    FAULT(over_the_code, "mfc_get(ls 0x7ff0,", "beyond the data"),
    FAULT(too_much_data, "SPE 0: allocating 163841 bytes", "overflows the local store"),
    FAULT(too_much_stack, "mfc_get(", "the stack has overflowed"),
    FAULT(list_in_elements, "mfc_getl(", "size is in bytes"),
    FAULT(list_too_long, "mfc_getl(", "at most 2048 elements"),
    FAULT(list_unaligned, "mfc_getl(", "aligned to 8"),
    FAULT(list_buffer_unaligned, "mfc_getl(", "the buffer of a list"),
    FAULT(list_in_memory, "mfc_getl(", "outside this SPE's local store"),
    FAULT(bad_element, "element 1 (", "size 12): a transfer has 1, 2, 4 or 8 bytes"),
    FAULT(reserved_bits, "element 0 (", "reserved bits"),
    FAULT(notifying, "element 0 (", "no stall-and-notify"),
    FAULT(across_4_gib, "element 0 (eal 0xfffffff0", "4 GiB"),
    FAULT(list_changed, "mfc_getl(", "its list was changed"),
    FAULT(elements_overlap, "mfc_putl(", "two of its elements overlap"),
    FAULT(two_gets, "command 2, mfc_get(", "local store it overlaps, with no order between them, SPE 0, command 1"),
    FAULT(put_then_reuse, "command 2, mfc_get(", "in the local store it overlaps"),
    FAULT(put_then_get, "command 2, mfc_get(", "in main memory it overlaps"),
    FAULT(two_puts, "command 2, mfc_put(", "in main memory it overlaps"),
    FAULT(fence_in_another_tag, "command 2, mfc_getf(", "in main memory it overlaps"),
    FAULT(after_a_fence, "command 3, mfc_get(", "in main memory it overlaps"),
    FAULT(wrong_tag_awaited, "tag 3)", "its buffer was written while it was in flight"),
    FAULT(get_buffer_written, "mfc_get(", "its buffer was written while it was in flight"),
    FAULT(never_awaited, "mfc_put(", "ended without waiting"),
    FAULT(signal_to_memory, "mfc_sndsig(", "no signal register"),
    FAULT(get_of_another, "SPE 1, command 1, mfc_get(", "no order between them, SPE 0, command 1, mfc_put("),
    FAULT(overfill_mailbox, "deadlock", "SPE 0, which waits for room in its outbound mailbox"),
};

static void provoke(const Fault *fault)
{
    Runner first;
    if (fault->body == get_of_another || fault->body == overfill_mailbox) {
        start(&first, 0, fault->body == get_of_another ? put_and_pause : overfill_mailbox);
        receive(&first);
    }
    run(fault->body);
}

static void is_caught(void **state)
{
    const Fault *fault = *state;
    int errors = memfd_create("errors", 0);
    if (errors < 0)
        abort();
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        dup2(errors, STDERR_FILENO);
        provoke(fault);
        _exit(0);
    }
    int status;
    char message[1024] = "";
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(pread(errors, message, sizeof message - 1, 0) >= 0);
    close(errors);
    if (!WIFEXITED(status) || WEXITSTATUS(status) != 1 || !strstr(message, fault->transfer) ||
        !strstr(message, fault->rule))
        fail_msg("status %d and: %s", status, message);
}

/* A buffer must be on the real stack to be in a local store. */
const char *__asan_default_options(void); // NOLINT(bugprone-reserved-identifier)
const char *__asan_default_options(void)  // NOLINT(bugprone-reserved-identifier)
{
    return "detect_stack_use_after_return=0";
}

int main(void)
{
    struct CMUnitTest tests[sizeof faults / sizeof *faults];
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        tests[i] =
            (struct CMUnitTest){.name = faults[i].name, .test_func = is_caught, .initial_state = (void *)&faults[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
